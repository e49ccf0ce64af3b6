-- One row per NumPy array that Python loads for serving, in the .npy format.
create or replace table serving.arrays (
    name varchar primary key,
    npy blob not null using compression uncompressed
);
