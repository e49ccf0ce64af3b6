create or replace macro internal.build_hash_table(key_table) as table (
    with _buckets as (
        select
            internal.get_bucket(key) as bucket,
            list_sort(list((key, track_no))) as pairs
        from query_table(key_table)
        group by bucket
    )

    select
        bucket,
        list_transform(pairs, lambda pair: pair[1]) as keys,
        list_transform(pairs, lambda pair: pair[2]) as track_nos
    from _buckets
    order by bucket
);
comment on macro table internal.build_hash_table is
'A hash table, one row per bucket, of the (key, track_no) rows in `key_table`.';
