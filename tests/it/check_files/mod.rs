//! Every part of a check file and of the configuration is used, or gets a warning.
