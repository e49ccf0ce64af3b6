with _constraints as (select * from internal.read_constraints($constraints))

select track_no from internal.popular_tracks('_constraints', getvariable('depth'));
