//! What answers to a tool's name on PATH: the real one, or a stand-in that replays it.

use std::path::{Path, PathBuf};
use std::{env, fs};

use regex::Regex;

use super::recording::{ROOT, Recording, folder_of};
use super::tool::{MARKER, Tool, Variant};
use crate::support::{Project, cleared};

pub type Variables = Vec<(&'static str, String)>;

pub struct StandIn {
    pub path: String,
    /// Its own copy of the recordings, which a test may alter.
    folder: PathBuf,
}

impl StandIn {
    pub fn install(tool: &Tool, project: &Project) -> Self {
        let folder = project.beside("recordings");
        fs::create_dir(&folder).unwrap();
        for entry in fs::read_dir(folder_of(tool)).expect("no recordings").map(Result::unwrap) {
            fs::copy(entry.path(), folder.join(entry.file_name())).unwrap();
        }
        let settings = format!(
            "recordings='{}' marker={MARKER} root={ROOT} report='{}'",
            folder.display(),
            tool.report.unwrap_or_default()
        );
        let path = project.install(tool.program(), &format!("{settings}\n{}", include_str!("stand-in.sh")));
        Self { path, folder }
    }

    pub fn variables(&self) -> Variables {
        vec![("PATH", self.path.clone())]
    }

    pub fn recording(&self, variant: Variant) -> Recording {
        Recording::load(&self.folder, variant.name()).unwrap()
    }

    /// From now on this is all that it does on `variant`.
    pub fn replace(&self, variant: Variant, recording: &Recording) {
        recording.save(&self.folder, variant.name());
        _ = fs::remove_file(self.folder.join(format!("{}-again.status", variant.name())));
    }
}

/// The real tools.
pub struct Installed {
    folder: PathBuf,
    /// For what Go and Gradle would otherwise build on every run.
    cache: PathBuf,
    rustup: PathBuf,
}

impl Installed {
    pub fn find() -> Self {
        let folder = env::var_os("SABOTAGE_TOOLS").expect("set SABOTAGE_TOOLS to the folder of .ci/install-tools");
        let usual = || Path::new(&env::var_os("HOME").unwrap()).join(".rustup");
        Self {
            folder: fs::canonicalize(folder).unwrap(),
            cache: Path::new(env!("CARGO_TARGET_TMPDIR")).join("sabotage"),
            rustup: env::var_os("RUSTUP_HOME").map_or_else(usual, PathBuf::from),
        }
    }

    /// Prepares the project's home folder, and returns an environment in which no tool reaches for the network.
    pub fn variables(&self, tool: &Tool, project: &Project) -> Variables {
        let (home, cache, temporary) = (project.home.display(), self.cache.display(), project.beside("tmp"));
        fs::create_dir(&temporary).unwrap();
        fs::create_dir_all(project.home.join(".config/go/telemetry")).unwrap();
        fs::write(project.home.join(".config/go/telemetry/mode"), "off").unwrap();
        if tool.program() == "mvn" {
            let linked = cleared("cp").args(["-rs", "/usr/share/maven-repo"]).arg(project.home.join("maven")).status();
            assert!(linked.unwrap().success());
        }

        let real = format!("{}/bin:{}", self.folder.display(), env::var("PATH").unwrap());
        let run = match tool.program() {
            "sweep" => format!("sh '{}/tests/it/sabotage/sweep.sh'", env!("CARGO_MANIFEST_DIR")),
            program => program.into(),
        };
        let wrapper = format!(
            "PATH='{real}'\nread -r variant <{MARKER}\n[ \"$variant\" = killed ] || exec {run} \"$@\"\n\
             {run} \"$@\"\nkill -9 $$"
        );
        // Java takes its home folder from the user's account, not from HOME.
        let java = format!("-Duser.home={home} -XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
        let mut variables = vec![
            ("PATH", project.install(tool.program(), &wrapper)),
            ("TMPDIR", temporary.display().to_string()),
            ("LANG", "C.UTF-8".into()),
            ("GOCACHE", format!("{cache}/go")),
            ("GOTOOLCHAIN", "local".into()),
            ("GOPROXY", "off".into()),
            ("CGO_ENABLED", "0".into()),
            ("NO_UPDATE_NOTIFIER", "1".into()),
            ("RUSTUP_HOME", self.rustup.display().to_string()),
            ("RUSTUP_AUTO_INSTALL", "0".into()),
            ("GRADLE_USER_HOME", format!("{cache}/gradle")),
            ("GRADLE_OPTS", format!("{java} '-Dorg.gradle.jvmargs={java}'")),
            ("MAVEN_OPTS", format!("{java} -Dmaven.repo.local={home}/maven")),
        ];
        variables
            .extend(["RUSTUP_TOOLCHAIN", "JAVA_HOME"].iter().filter_map(|name| Some((*name, env::var(name).ok()?))));
        variables
    }

    /// `text`, without this machine's paths.
    pub fn neutral(&self, project: &Project, text: String) -> String {
        let places = [
            (&project.root, ROOT),
            (&project.home, "/home/user"),
            (&project.beside("tmp"), "/tmp"),
            // What is left of the root where a tool cuts a path short.
            (&project.root.parent().unwrap().to_owned(), "/tmp/shortened"),
            (&self.cache, "/home/user/.cache"),
            (&self.folder, "/opt/tools"),
            (&self.rustup, "/opt/rustup"),
        ];
        let text = places.iter().fold(text, |text, (place, name)| text.replace(place.to_str().unwrap(), name));
        // Stack traces name Python's own library, and Vitest's reach the tools by a relative path.
        let traces = [
            (r#"File "/[^"]*/lib/python3"#, r#"File "/opt/tools/python/lib/python3"#),
            (r"\.\./\S*?/node_modules/", "../../opt/tools/node_modules/"),
        ];
        traces.iter().fold(text, |text, (place, name)| Regex::new(place).unwrap().replace_all(&text, *name).into())
    }
}
