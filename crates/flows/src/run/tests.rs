//! The driver, under a workflow that does as a list says.
