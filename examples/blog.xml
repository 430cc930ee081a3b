<?xml version="1.0" encoding="UTF-8"?>
<!-- An invented, model-written WordPress export. -->
<rss version="2.0" xmlns:wp="http://wordpress.org/export/1.2/">
<channel>
  <item>
    <title>Pruning roses</title>
    <wp:post_id>12</wp:post_id>
    <wp:comment>
      <wp:comment_id>1</wp:comment_id>
      <wp:comment_author>invented-01</wp:comment_author>
      <wp:comment_date_gmt>2026-03-01 09:05:00</wp:comment_date_gmt>
      <wp:comment_content><![CDATA[Cut <em>hard</em> &amp; early.]]></wp:comment_content>
      <wp:comment_approved>1</wp:comment_approved>
      <wp:comment_parent>0</wp:comment_parent>
    </wp:comment>
    <wp:comment>
      <wp:comment_id>2</wp:comment_id>
      <wp:comment_author>invented-02</wp:comment_author>
      <wp:comment_date_gmt>2026-03-01 09:40:00</wp:comment_date_gmt>
      <wp:comment_content><![CDATA[<p>Only an idiot would.</p>]]></wp:comment_content>
      <wp:comment_approved>trash</wp:comment_approved>
      <wp:comment_parent>1</wp:comment_parent>
    </wp:comment>
    <wp:comment>
      <wp:comment_id>3</wp:comment_id>
      <wp:comment_date_gmt>2026-03-02 17:00:00</wp:comment_date_gmt>
      <wp:comment_content><![CDATA[[…] as this post says […]]]></wp:comment_content>
      <wp:comment_approved>1</wp:comment_approved>
      <wp:comment_type>pingback</wp:comment_type>
    </wp:comment>
  </item>
</channel>
</rss>
