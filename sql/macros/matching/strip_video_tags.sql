create or replace macro internal.strip_video_tags(title) as regexp_replace(
    title,
    '[(\[][^()\[\]]*\b(off?icial|video|audio|lyrics?|letra|visuali[sz]er|hd|hq|4k|m/?v)'
    || '\b[^()\[\]]*[)\]]| [-–—|] ((\d{4} )?remaster.*|topic)$'
    || '|( [-–—|])? (official (\w+ ){0,2}(video|audio|m/?v)|(with )?lyrics( video)?)$',
    '',
    'gi'
);
comment on macro internal.strip_video_tags is
'`title` without video tags, such as "(Official Audio)".';
