select any_value(hash) from internal.installed;
