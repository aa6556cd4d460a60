//! Turns a repeated procedure into a skill, with a person's consent.
