//! `tiercel review`.

use std::path::PathBuf;

use super::{Environment, Format, keyword, model, print};
use crate::app::review::{Request, Reviewed, estimate, review};
use crate::change::Selection;
use crate::checks::Overrides;
use crate::domain::{Ceiling, FailOn, REVIEWS_FOLDER, Result, Verdict};
use crate::evaluate::Means;
use crate::report::{self, json, terminal, trials};

#[derive(clap::Args)]
pub struct Arguments {
    /// Review what has changed since the merge base with REF
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Review this commit, not the working tree
    #[arg(long, value_name = "REF", conflicts_with = "staged")]
    head: Option<String>,
    /// Review what is staged for the next commit
    #[arg(long)]
    staged: bool,
    /// Review every file, as if it were new
    #[arg(long, conflicts_with = "base")]
    all: bool,
    /// The last tier to run
    #[arg(long, value_name = "TIER", value_parser = keyword::<Ceiling>())]
    tier: Option<Ceiling>,
    /// Run only this check or namespace; may be repeated
    #[arg(long = "check", value_name = "ID", value_delimiter = ',')]
    checks: Vec<String>,
    /// The last tier that blocks
    #[arg(long, value_name = "TIER", value_parser = keyword::<FailOn>())]
    fail_on: Option<FailOn>,
    /// Stop after the first check that blocks
    #[arg(long)]
    fail_fast: bool,
    /// Print the model requests and tokens that the review would take, and run nothing
    #[arg(long)]
    estimate: bool,
    /// Let command checks see this variable although it looks like a credential; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pass_env: Vec<String>,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Where to write FINDINGS.N.md [default: .claude/reviews]
    #[arg(long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
    /// Write neither FINDINGS.N.md nor the ledger
    #[arg(long)]
    no_write: bool,
    #[command(flatten)]
    model: model::Arguments,
}

pub fn run(arguments: Arguments, environment: &Environment) -> Result<Verdict> {
    crate::process::hide_from_children();
    let repo = environment.repo()?;
    let (home, equipment) =
        (environment.home(), arguments.model.equip(environment, &arguments.pass_env, Some(repo.root()))?);
    let output_folder =
        arguments.output_dir.map_or_else(|| repo.root().join(REVIEWS_FOLDER), |folder| environment.path(folder));
    let request = Request {
        selection: Selection {
            base: arguments.base,
            head: arguments.head,
            staged: arguments.staged,
            all: arguments.all,
        },
        overrides: Overrides {
            ceiling: arguments.tier,
            fail_on: arguments.fail_on,
            only: arguments.checks,
            ..arguments.model.overrides()
        },
        home: home.as_deref(),
        means: Means { fail_fast: arguments.fail_fast, ..equipment.means() },
        output_folder: (!arguments.no_write).then_some(output_folder),
    };
    if arguments.estimate {
        let (estimate, limits) = estimate(&repo, &request)?;
        let as_json = || json::render(&serde_json::json!({ "schema": 1, "estimate": estimate }));
        print(&if arguments.format == Format::Json { as_json() } else { trials::estimate(&estimate, &limits) })?;
        return Ok(Verdict::Pass);
    }
    let Reviewed { report, ledger, findings_file } = review(&repo, &request)?;

    let mut footer = Vec::new();
    if report.evaluation.files.is_empty() {
        footer.push("Nothing has changed. `--base REF` reviews earlier commits, and `--all` every file.".to_owned());
    }
    if let Some(id) = report.blockers().find_map(|finding| finding.id) {
        footer.push(format!("To accept a finding: tiercel ledger justify {id} \"REASON\""));
    }
    footer.extend(
        findings_file.map(|file| format!("Wrote {}", file.strip_prefix(repo.root()).unwrap_or(&file).display())),
    );
    print(&match arguments.format {
        Format::Terminal => terminal::render(&report, &report::headline(&ledger), &footer),
        Format::Json => json::render(&report),
    })?;
    Ok(report.verdict)
}
