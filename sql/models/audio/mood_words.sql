create or replace table serving.mood_words (
    word varchar not null,
    raised varchar[] not null,
    lowered varchar[] not null
);
comment on table serving.mood_words is 'The mood vocabulary: features and named moods.';
comment on column serving.mood_words.word is 'A feature or a named mood.';
comment on column serving.mood_words.raised is 'The features that it raises.';
comment on column serving.mood_words.lowered is 'The features that it lowers.';
