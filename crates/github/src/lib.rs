//! A small client for the parts of GitHub that truegreen uses.
