-- Stores given_facts as the responses of $source_id, replacing earlier ones to the same lookups.
delete from stored.service_facts
using given_facts
where
    service_facts.source_id = $source_id
    and service_facts.lookup = given_facts.lookup
    and service_facts.identifier = given_facts.identifier;

insert into stored.service_facts by name
select
    $source_id as source_id,
    columns(*)
from given_facts;
