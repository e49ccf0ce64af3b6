select trees from serving.ranker;
