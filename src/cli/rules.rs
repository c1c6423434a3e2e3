//! The flags that bring in more checks.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::Environment;
use crate::checks::{FORMATS, Format, Overrides};

/// `--rules`, `--import` and `--issue`.
#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "More checks")]
#[command(about = None, long_about = None)]
pub struct Arguments {
    /// Add an organisation's checks, which the repository cannot turn off; may be repeated
    #[arg(long, value_name = "DIR")]
    rules: Vec<PathBuf>,
    /// Also read another tool's rules; may be repeated
    #[arg(long, value_name = "FORMAT", value_delimiter = ',', value_parser = format())]
    import: Vec<&'static Format>,
    /// Add the criteria in DIR/4-qa/CRITERIA.md, and write the findings beside them
    #[arg(long, value_name = "DIR")]
    issue: Option<PathBuf>,
}

/// The parser for the value of `--import`.
fn format() -> impl TypedValueParser<Value = &'static Format> {
    PossibleValuesParser::new(FORMATS.map(|format| format.name))
        .try_map(|name| Format::named(&name).ok_or("unknown format"))
}

impl Arguments {
    /// Adds what these flags say to `overrides`.
    pub fn add_to(&self, overrides: Overrides, environment: &Environment) -> Overrides {
        Overrides {
            rules: self.rules.iter().map(|folder| environment.path(folder)).collect(),
            imports: self.import.clone(),
            issue: self.issue.as_ref().map(|folder| environment.short_path(folder)),
            ..overrides
        }
    }
}
