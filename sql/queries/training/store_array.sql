insert or replace into serving.arrays (name, npy) values ($name, $npy);
