insert or replace into models (name, settings, trained_at, seconds)
values ($name, $settings, timezone('UTC', now()), $seconds);
