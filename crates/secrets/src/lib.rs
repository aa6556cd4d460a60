//! Finds credentials in text, and takes them out.
