//! Starts the agents that play a workflow's roles.
