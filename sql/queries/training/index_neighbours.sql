create index neighbours_by_term on serving.neighbours (term_no);
