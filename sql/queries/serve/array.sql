select npy from serving.arrays
where name = $name;
