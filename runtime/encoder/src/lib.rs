//! A local model that reranks.
