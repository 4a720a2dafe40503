"""ExampleGen: users' files become the corpus, with its split and each task's test set."""
