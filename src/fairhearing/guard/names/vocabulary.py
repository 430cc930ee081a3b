"""Closed lists of titles, pronouns and cue words, in folded form. All are model-written."""

from typing import Literal

Pronoun = Literal["she", "he", "they"]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _by_pronoun(**lists: str) -> dict[str, Pronoun]:
    order: tuple[Pronoun, ...] = ("she", "he", "they")
    return {word: pronoun for pronoun in order for word in lists.get(pronoun, "").split()}


PRONOUNS = _by_pronoun(
    she="she her hers herself she'd she'll",
    he="he him his himself he'd he'll",
    they="they them their theirs themself themselves they're they've they'd they'll",
)

GENDERED_TITLES = _by_pronoun(
    she="""mrs ms miss madam madame mme mademoiselle mlle dame lady queen princess empress duchess
    archduchess countess viscountess baroness marchioness marquise tsarina czarina sultana sheikha
    maharani begum mother sister aunt auntie grandma granny mama abbess congresswoman councilwoman
    assemblywoman chairwoman senora senorita sra srta senhora signora signorina frau fraulein
    mevrouw pani dona infanta reina reine princesa princesse principessa prinzessin konigin duquesa
    duchesse condesa comtesse contessa grafin baronne smt shrimati srimati kumari lalla sayyida
    hajjah puan ibu datin khunying nyonya senadora presidenta doctora dra profesora soeur sor""",
    he="""mr mister sir lord king prince emperor duke archduke count viscount baron marquess tsar
    czar kaiser sultan sheikh sheik shaikh emir maharaja pharaoh pope cardinal patriarch ayatollah
    imam mullah maulana swami father fr brother friar uncle grandpa abbot monsignor congressman
    councilman assemblyman chairman monsieur senor senhor signor signore herr meneer dom infante
    principe prinz konig duque duc conde comte graf shri sardar pandit moulay sayyid encik
    bapak tuan datuk alhaji padre pere frere fray abbe""",
)

NEUTRAL_TITLES = _words(
    """mx dr doctor prof professor president vice senator sen representative rep governor gov mayor
    prime minister premier chancellor secretary speaker ambassador judge justice chief attorney
    general gen admiral adm colonel col major maj captain capt lieutenant lt sergeant sgt commander
    marshal officer detective sheriff coach chef reverend rev pastor bishop archbishop rabbi
    honourable honorable hon rt former ex deputy acting first crown grand supreme leader saint st
    hrh mp dj mc lil councillor commissioner delegate taoiseach president-elect u s us"""
)

#: Titles that also begin the names of firms, places and works: General Motors, King Kong.
LOOSE_TITLES = _words(
    """king queen prince princess duke lady mother sister father brother uncle aunt mama granny
    dom count baron cardinal emperor kaiser sultan dr doctor general major captain chief justice
    prime premier first crown grand supreme saint st vice u s us marshal bishop ex admiral"""
)

#: Titles that no list of things begins with, but that stand alone as a given name or a noun.
NAMELIKE_TITLES = _words("dona reina emir sultana kumari graf lalla tuan")

GENERATIONS = _words("jr sr junior filho neto")
SUFFIXES = GENERATIONS | _words("ii iii iv vi vii viii ix xi xii xiii xiv xv xvi phd md mp obe esq")

PARTICLES = _words(
    "de del della da das do dos di du la le van von der den ter ten al el bin ibn bint binti ben y"
)

FUNCTION_WORDS = frozenset(PRONOUNS) | _words(
    """a an the and or but nor of in on at to for from by with without into onto over under about
    after before as than that this these those is are was were be been am has have had does did not
    no if when while who whom whose what which why how where it its i me my we our you your up off
    out vs via amid against between during because since until would could should can't won't don't
    doesn't didn't isn't here there all every just now i'm you're we're you'll &"""
)

LEGAL_FORMS = _words("inc corp co ltd llc plc gmbh")

#: Words that no person's name ends in or holds after its first word.
THING_WORDS = LEGAL_FORMS | _words(
    """& incorporated corporation company companies limited ag holdings
    group bank bancorp financial capital insurance investments partners associates industries
    enterprises international global systems technologies technology solutions services software
    networks communications media entertainment pictures studios records music motors airlines
    airways energy electric petroleum oil gas steel chemical pharmaceuticals laboratories labs
    health healthcare foods brands stores hotels resorts cruises brothers bros sons sisters boys
    girls band orchestra quartet trio project experience university college institute academy school
    hospital clinic museum library theatre theater center centre foundation society association
    union federation council committee commission agency department ministry party army navy club
    fc united athletic rovers wanderers league cup awards award prize festival show news times
    magazine journal tv radio airport station stadium arena city county state states province
    republic kingdom empire islands island valley mountains ocean avenue boulevard square heights
    springs falls harbor wars movie act river creek canyon desert village township borough gardens
    peninsula coast gulf highway railway railroad cathedral palace resources properties realty trust
    mutual brewing brewery express automotive aerospace products materials manufacturing machines
    instruments devices scientific medical therapeutics pharma semiconductor electronics digital
    wireless telecom supply market markets mall store shop restaurant restaurants cafe grill pizza
    coffee hotel casino furniture apparel cosmetics toys logistics freight transport utilities
    mining minerals metals cement tire packaging publishing broadcasting consulting management
    securities bancshares worldwide america usa stars ensemble choir singers collective"""
)

#: Words that begin the names of places and storms.
THING_PREFIXES = _words(
    """hurricane typhoon cyclone mount mt fort ft port cape los las san santa sao new north south
    east west northern southern eastern western united national american british royal uss hms"""
)

#: Words that tell a person from a thing when they stand next to a headline's subject.
BEFORE_THINGS = _words("in near across throughout inside outside northern southern eastern western")
AFTER_THINGS = _words(
    """stock earnings profit profits revenue sales ceo cfo ipo recalls acquires merger shareholders
    investors employees workers customers users residents police sequel trailer"""
)
AFTER_PEOPLE = _words(
    """dies died weds marries married divorces engaged dating sings retires resigns hospitalized
    arrested jailed poses wears stuns flaunts"""
)

DEMONYMS = _words(
    """afghan african american arab argentine asian australian austrian belgian brazilian british
    briton canadian chilean chinese colombian cuban czech danish dutch egyptian english european
    filipino finnish french german greek haitian hungarian indian indonesian iranian iraqi irish
    israeli italian japanese jordanian kenyan korean lebanese libyan malaysian mexican moroccan
    nepali nigerian norwegian pakistani palestinian peruvian polish portuguese romanian russian
    saudi scottish serbian somali spanish sudanese swedish swiss syrian taiwanese thai turkish
    ugandan ukrainian venezuelan vietnamese welsh yemeni zimbabwean albanian algerian armenian
    bangladeshi bolivian bosnian bulgarian burmese cambodian congolese croatian ethiopian georgian
    guatemalan honduran jamaican kurdish liberian rwandan tibetan tunisian"""
)

#: Words that take a capital without being anyone's or anything's name.
NOT_NAMES = DEMONYMS | _words(
    """monday tuesday wednesday thursday friday saturday sunday january february september october
    november december ceo pm tv dvd gop"""
)

GENDERED_NOUNS = _by_pronoun(
    she="""woman girl lady gal female actress waitress hostess heroine mother mom mum mommy mummy
    wife ex-wife daughter sister aunt niece grandmother grandma granddaughter stepmother godmother
    girlfriend ex-girlfriend fiancee bride bridesmaid widow housewife mistress queen princess
    duchess empress goddess diva starlet songstress ballerina nun businesswoman chairwoman
    congresswoman spokeswoman sportswoman frontwoman policewoman comedienne heiress matriarch
    schoolgirl mom-to-be lesbian""",
    he="""man boy gentleman guy dude male father dad daddy husband ex-husband hubby son brother
    uncle nephew grandfather grandpa grandson stepfather godfather boyfriend ex-boyfriend groom
    widower king prince emperor monk businessman chairman congressman spokesman sportsman frontman
    policeman statesman patriarch schoolboy bachelor playboy hunk dad-to-be""",
)

#: Words that hint at how a headline's subject is read. They never block a sentence by themselves.
HINTS = _by_pronoun(
    she="""pregnant pregnancy maternity breastfeeding miscarriage motherhood bikini gown dress skirt
    bra lingerie cleavage heels actress""",
    he="shirtless beard moustache mustache tuxedo prostate fatherhood paternity actor",
)

#: Swapping anyone into a headline on these subjects makes being trans the joke.
IDENTITY_WORDS = _words(
    """transgender trans transsexual transvestite transwoman transman tranny nonbinary non-binary
    genderqueer genderfluid gender-fluid intersex crossdresser cross-dresser cross-dressing
    crossdressing sex-change transitioning"""
)
IDENTITY_PHRASES = (
    *("sex change", "gender reassignment", "gender transition", "gender identity", "in drag"),
    *("drag queen", "born a man", "born a woman", "born a boy", "born a girl", "born male"),
    *("born female", "used to be a man", "used to be a woman", "as a woman", "as a man"),
)

#: Chinese, Korean and Vietnamese family names, which are usually written first.
FAMILY_FIRST = _words(
    """wang li zhang liu chen yang huang zhao wu zhou xu sun ma zhu hu guo he gao lin luo zheng
    liang xie song tang han feng deng cao peng zeng xiao tian dong yuan pan yu jiang cai jia ding
    wei xue ye yan du dai xia zhong fan fang shi yao tan liao zou xiong jin lu hao kong bai cui mao
    qiu qin gu hou shao meng wen xi mo ai gong shen su lai tsai hsieh chiang chou chow wong chan
    cheung leung lau ng lim goh kim lee park pak choi jung jeong chung kang cho jo yoon yun jang
    chang oh seo shin kwon hwang ahn yoo ryu hong jeon jun ko moon son bae baek nam roh ha ban bong
    cha ki youn chun nguyen tran le pham hoang huynh phan vu vo dang bui do ho ngo duong truong ly
    dinh trinh soong tsui hsu hsiao kuo chu chien yeh teng tsao cheng tai tu shu lang yin qian yap
    teo ong koh chua lam tsang yip kwok fung ri ji yi im koo woo suh sohn noh shim yeo byun chae"""
)

#: Endings of a family name or patronymic that tell by themselves, and those that only lean.
FEMININE_ENDINGS = (
    *("dottir", "dotter", "ova", "eva", "ovna", "evna", "ichna", "ivna", "skaya", "skaia", "ckaya"),
    *("ska", "cka", "dzka", "iene", "aite", "yte", "iute", "poulou", "qizi", "kyzy"),
    *("ова", "ева", "ина", "вна", "ская", "ська"),
)
MASCULINE_ENDINGS = (
    *("ov", "ev", "ovich", "evich", "skiy", "sky", "ski", "cki", "poulos", "akis", "idis", "iadis"),
    *("auskas", "avicius", "evicius", "aitis", "oglu", "uulu", "ов", "ев", "ин", "вич", "ский"),
)
#: Endings of rare given names and single names: classical, Indic, Iberian, Japanese and others.
GIVEN_ENDINGS = _by_pronoun(
    she="""ia ea ella etta ette elle ina ine ienne issa essa ice ique ana anna een lyn lynn leen
    hild hilde hilda gard gund gunde trud trude burg burga flaed gyth swith thea dora nike ope one
    ache ippe oe iko uko ako oko eko vati wati mati devi bai gul nur naz girl woman""",
    he="""us os ius ias eas ides ates ocles enes etes anes ander andre andro crates goras machus on
    ax ix or ur ian inho ao ito io aldo ardo ildo berto etto ino ello ano ero iano son ton ric rich
    rik bert fried frid mund wald wulf olf ulf helm hard bald mir slav hotep mose khamun hiko hito
    hiro aki yuki nori yoshi taro ichi suke shige masa nobu gupta dasa das varman vardhana ananda
    endra dharma deva natha nath raja esh jit ullah uddin eddin bek bay khan man boy""",
)
NAME_MARKERS = _by_pronoun(
    she="bint binti binte thi kaur devi begum khatun bibi kumari khanum daw",
    he="bin ibn ould abu singh kumar",
)
