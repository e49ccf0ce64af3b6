select nouns from serving.coverage;
