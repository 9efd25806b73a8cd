"""Use cases: each joins the store, the models and the analysis for one kind of request."""
