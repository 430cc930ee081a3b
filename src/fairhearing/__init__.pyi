# What editors and type checkers see of the names that `__init__.py` loads on first use.
from fairhearing.agreement import Estimate as Estimate
from fairhearing.api.agree import agree as agree
from fairhearing.api.align import align as align
from fairhearing.api.audit import audit as audit
from fairhearing.api.choose import choose as choose
from fairhearing.api.classify import classify as classify
from fairhearing.api.compare import compare as compare
from fairhearing.api.explain import explain as explain
from fairhearing.api.fetch import fetch as fetch
from fairhearing.api.guard import guard_pairs as guard_pairs
from fairhearing.api.moderators import list_moderators as list_moderators
from fairhearing.api.probe import probe as probe
from fairhearing.api.sample import sample as sample
from fairhearing.api.score import score as score
from fairhearing.api.simulate import list_scenarios as list_scenarios
from fairhearing.api.simulate import save_scenario as save_scenario
from fairhearing.api.simulate import simulate as simulate
from fairhearing.api.study import export_study as export_study
from fairhearing.api.study import init_study as init_study
from fairhearing.api.study import study_status as study_status
from fairhearing.api.train import train as train
from fairhearing.api.transfer import transfer as transfer
from fairhearing.errors import FairhearingError as FairhearingError
from fairhearing.errors import InputError as InputError
from fairhearing.errors import ModelError as ModelError
from fairhearing.errors import RemoteError as RemoteError
from fairhearing.runs import open_run as open_run
from fairhearing.web.moderation import check as check
from fairhearing.web.moderation import serve as serve
from fairhearing.web.study import serve_study as serve_study

__version__: str
