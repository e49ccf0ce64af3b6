-- The lines of nowplaying's table. About one title in 1,200 has a quote that nothing escapes.
select
    format(
        '"{}","{}","{}","{}"',
        md5(owner::varchar),
        if(hash(song, 6) % 400 = 0, '', artist),
        concat(
            title,
            ' (feat. ' || guest || ')',
            case hash(song, 7) % 2400
                when 0 then ' - 12" Version'
                when 1 then ' (From "' || album || '")'
                when 2 then ' \"Live\"'
                else if(hash(song, 8) % 30 = 0, ' - Remastered', '')
            end
        ),
        if(is_album, artist || ' – ' || playlist, playlist)
    ) as line
from sampled
inner join songs using (song)
order by entry_index;
