<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{{ absolute(filtered_url("feeds.atom")) }}</id>
  <title>{{ site_title() }}</title>
  <author><name>{{ site_title() }}</name></author>
  <updated>{{ updated(*found.contests) }}</updated>
  <link rel="self" href="{{ absolute(filtered_url('feeds.atom', page=found.page if found.page > 1)) }}"/>
  <link rel="alternate" type="text/html" href="{{ absolute(filtered_url('public.index')) }}"/>
  {% if found.has_next %}
  <link rel="next" href="{{ absolute(url_for('feeds.atom') ~ here(page=found.page + 1)) }}"/>
  {% endif %}
  {% for contest in found.contests %}
  <entry>
    <id>{{ page_url(contest) }}</id>
    <title>{% if contest.is_cancelled %}[{{ _("Cancelled") }}] {% endif %}{{ contest.name or contest.title or _("Untitled contest") }}</title>
    <link rel="alternate" type="text/html" href="{{ page_url(contest) }}"/>
    {% if contest.published_at %}
    <published>{{ contest.published_at.isoformat() }}Z</published>
    {% endif %}
    <updated>{{ updated(contest) }}</updated>
    {% if contest.category in categories() %}
    <category term="{{ contest.category }}" label="{{ categories()[contest.category] }}"/>
    {% endif %}
    {% if contest.series %}
    <category scheme="urn:racecrawl:series" term="{{ contest.series }}"/>
    {% endif %}
    {% if contest.grade %}
    <category scheme="urn:racecrawl:grade" term="{{ contest.grade }}"/>
    {% endif %}
    <summary>{{ [standing_words(contest), contest.series, contest.grade, (contest.text or "")[:1000].split()|join(" ")|truncate(300, true)]|select|join(" · ") }}</summary>
  </entry>
  {% endfor %}
</feed>
