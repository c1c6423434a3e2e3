//! Says whether a command's program would be found where the command runs.

mod calls;
mod installs;
mod manifests;
mod runner;
mod words;

use std::io::Read;
use std::path::Path;

pub use calls::{Call, calls_in};
pub use runner::{Runner, Runtime};

use super::runs::StepRun;
use super::setup::Setup;
use crate::checks::Check;
use crate::domain::Problem;
use crate::repo_path::RepoPath;
use crate::text::static_regex;
use crate::{process, shell};
use installs::Installs;
use words::mentions;

/// The programs whose first argument is a script.
const INTERPRETERS: [&str; 8] = ["sh", "bash", "python", "python3", "node", "ruby", "perl", "pwsh"];

static_regex!(
    /// The relative path of a script.
    SCRIPT,
    r"^[^-/].*\.(?:sh|bash|py|[cm]?js|rb|pl|ps1)$"
);

/// A place where commands run.
pub struct Machine<'a> {
    setup: &'a Setup<'a>,
    /// The step whose job it is. `None` for the doctor's own machine.
    run: Option<&'a StepRun<'a>>,
    installs: Installs<'a>,
}

impl<'a> Machine<'a> {
    /// The machine that the doctor runs on, for a repository that has no workflow.
    pub fn this_one(setup: &'a Setup<'a>) -> Self {
        Self { setup, run: None, installs: Installs::none(setup) }
    }

    /// The machine of a step, once the steps before it have run.
    pub fn of(setup: &'a Setup<'a>, run: &'a StepRun<'a>) -> Self {
        Self { setup, run: Some(run), installs: Installs::before(setup, run) }
    }

    /// What a call lacks here. The message goes on from "the check runs".
    pub fn lack(&self, check: &Check, call: &Call) -> Option<Problem> {
        let program = call.program.as_str();
        if program.contains('/') && !program.starts_with('/') {
            return self.lack_of_file(check, call, program);
        }
        let script = call.argument.as_deref().filter(|path| INTERPRETERS.contains(&program) && SCRIPT.is_match(path));
        self.lack_of_program(check, call).or_else(|| self.lack_of_file(check, call, script?))
    }

    /// The lack of a program that is looked for on PATH, or has an absolute path.
    fn lack_of_program(&self, check: &Check, call: &Call) -> Option<Problem> {
        let program = call.program.as_str();
        let name = program.strip_prefix("/usr/bin/").or(program.strip_prefix("/bin/")).unwrap_or(program);
        let Some(run) = self.run else {
            let is_there = self.is_on_path(program) || is_made_by(check, call, program);
            let message = format!("`{program}`, which is not on PATH");
            return (!is_there).then(|| Problem::new(message, "install it, or correct its name"));
        };
        if Runtime::of(run) == Runtime::Container {
            return self.lack_in_container(program, name);
        }
        // Most programs are on no list. One that this machine has may well be on the runner too.
        let is_there = Runner::of(run).has(name).unwrap_or_else(|| self.is_on_path(program));
        if is_there || is_made_by(check, call, program) || self.installs.may_put_on_path(name) {
            return None;
        }
        if self.installs.may_provide(name) {
            let message = format!("`{program}`, which the steps before {} do not put on PATH", run.place(""));
            let help = "start it through its package manager, as with `uv run` or `npx`, or add its folder to \
                        `$GITHUB_PATH`";
            return Some(Problem::new(message, help));
        }
        let message = format!("`{program}`, which no step before {} installs", run.place(""));
        Some(Problem::new(message, "add a step there that installs it, or correct its name"))
    }

    /// The lack of a program in the Action's image, if that is where commands run. `written` is what needs it.
    fn lack_in_container(&self, written: &str, program: &str) -> Option<Problem> {
        let run = self.run.filter(|run| Runtime::of(run) == Runtime::Container && !runner::image_has(program))?;
        let which = if written.ends_with(program) { "which".into() } else { format!("whose `{program}`") };
        let help = format!("set `runtime: native` at {}, and install it in that job", run.place("runtime"));
        Some(Problem::new(format!("`{written}`, {which} the Action's container lacks"), help))
    }

    /// The lack of a program or a script that is named by its path from the check's folder.
    fn lack_of_file(&self, check: &Check, call: &Call, written: &str) -> Option<Problem> {
        let repo = self.setup.repo;
        let candidates = call.folders.as_ref()?.iter().rev();
        let paths =
            candidates.map(|folder| RepoPath::new(&format!("{}{folder}{written}", check.path_scope.root)).resolved());
        let paths: Vec<_> = paths.collect::<Option<_>>()?;
        if written.contains("node_modules/") {
            return self.lack_in_container(written, "node").or_else(|| self.lack_of_node_modules(call, written));
        }
        let on_disk = paths.iter().find(|path| repo.root().join(path).exists());
        let is_hidden = on_disk.is_some_and(|path| repo.rule_that_hides(path).is_some());
        if let Some(path) = on_disk.filter(|_| !is_hidden) {
            return if written == call.program { self.lack_of_executable(call, path) } else { None };
        }
        let is_output = paths.iter().any(|path| is_installed_folder(path) || (on_disk.is_none() && repo.ignores(path)));
        // A script is written by hand, so only a step that names it is taken to fetch it.
        let is_set_up = if SCRIPT.is_match(written) {
            self.installs.name(written)
        } else {
            self.installs.may_build() || self.installs.may_provide(written)
        };
        let may_be_made = is_made_by(check, call, written) || (is_output && !self.installs.is_empty());
        if may_be_made || is_set_up || paths.iter().any(|path| repo.is_sparsely_absent(path).unwrap_or(true)) {
            return None;
        }
        let (path, why) = (on_disk.or(paths.first())?, if is_hidden { "git ignores" } else { "the repository has no" });
        let help = "commit it, correct the path, or add a step that makes it; the path starts at the check's folder";
        Some(Problem::new(format!("`{written}`, but {why} {path}"), help))
    }

    /// The lack of a step that installs Node packages, or of a package that has the program.
    fn lack_of_node_modules(&self, call: &Call, written: &str) -> Option<Problem> {
        let run = self.run.filter(|_| call.earlier.is_empty())?;
        let message = format!("`{written}`, but no step before {} installs the project's packages", run.place(""));
        let help = "add a step there that runs `npm ci`, or its like";
        (!self.installs.may_install_node_modules()).then(|| Problem::new(message, help))
    }

    /// What keeps a file of the repository from starting: its mode, or its interpreter.
    fn lack_of_executable(&self, call: &Call, path: &str) -> Option<Problem> {
        static_regex!(SHEBANG, r"^#!\s*(?:\S*/env\s+(?:-\S+\s+)*)?(?:\S*/)?(\S+)");
        let (file, written) = (self.setup.repo.root().join(path), &call.program);
        if !file.is_file() {
            return None;
        }
        if !is_executable(&file) && !mentions(&call.earlier, "chmod") && !self.installs.may_provide("chmod") {
            let help = format!("run `chmod +x {}`, and commit that", shlex::try_quote(path).ok()?);
            return Some(Problem::new(format!("`{written}`, which is not executable"), help));
        }
        let mut start = Vec::new();
        std::fs::File::open(file).ok()?.take(256).read_to_end(&mut start).ok()?;
        let start = String::from_utf8_lossy(&start);
        let is_java_wrapper = matches!(RepoPath::new(path).file_name(), "gradlew" | "mvnw");
        self.lack_in_container(
            written,
            if is_java_wrapper { "java" } else { SHEBANG.captures(&start)?.get(1)?.as_str() },
        )
    }

    /// Whether the doctor's own machine has a program.
    fn is_on_path(&self, program: &str) -> bool {
        let folders = process::variable(self.setup.variables, "PATH").unwrap_or_default();
        let endings: &[&str] = if cfg!(windows) { &["", ".exe", ".cmd", ".bat"] } else { &[""] };
        std::env::split_paths(&folders)
            .any(|folder| endings.iter().any(|ending| folder.join(format!("{program}{ending}")).is_file()))
    }
}

/// Whether the check itself, or one that it needs, may make a program before it calls it.
fn is_made_by(check: &Check, call: &Call, program: &str) -> bool {
    static_regex!(MAKES, r"\b(?:make|cmake|just|task|install|sync|venv|generate|tar|unzip)\b");
    let mut earlier = call.earlier.lines();
    !check.needs.is_empty()
        || mentions(&call.earlier.to_lowercase(), program)
        || earlier.any(|command| shell::builds(command) || MAKES.is_match(command))
}

/// Whether a path is in a folder that package managers or compilers fill.
fn is_installed_folder(path: &str) -> bool {
    const FOLDERS: [&str; 9] = [".venv", "venv", ".tox", "vendor", "target", "build", "dist", ".bin", ".tools"];
    path.split('/').any(|name| FOLDERS.contains(&name))
}

/// Whether a file's mode lets it be started.
#[cfg(unix)]
fn is_executable(file: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    file.metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o100 != 0)
}

/// Windows keeps no such mode.
#[cfg(not(unix))]
fn is_executable(_: &Path) -> bool {
    true
}
