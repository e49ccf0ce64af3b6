"""Item-to-item neighbour tables. The scorer is sql/macros/methods/score_item_knn.sql."""
