//! The flags that bring in more checks.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::Environment;
use crate::checks::{FORMATS, Format, Overrides};

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "More checks")]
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

fn format() -> impl TypedValueParser<Value = &'static Format> {
    PossibleValuesParser::new(FORMATS.map(|format| format.name))
        .try_map(|name| Format::named(&name).ok_or("unknown format"))
}

impl Arguments {
    pub fn add_to(&self, overrides: Overrides, environment: &Environment) -> Overrides {
        let (rules, issue) = (
            self.rules.iter().map(|folder| environment.path(folder)),
            self.issue.as_ref().map(|folder| environment.short_path(folder)),
        );
        Overrides { rules: rules.collect(), imports: self.import.clone(), issue, ..overrides }
    }
}
