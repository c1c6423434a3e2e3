//! Times `tiercel review --adversarial` up to its first prompt, on a change of 10 files in a repository of 10,000.
#![allow(clippy::unwrap_used)]

#[allow(dead_code)]
mod support;

use support::{Repository, TIERCEL};

const FILES: usize = 10_000;
const CHANGED: usize = 10;
const RUNS: usize = 5;
/// Every class has some of these methods and calls others, so that thousands of files define and use each name.
const VERBS: [&str; 16] = [
    "get", "set", "run", "load", "save", "parse", "update", "create", "close", "handle", "validate", "render", "find",
    "build", "send", "reset",
];
const NOUNS: [&str; 8] = ["", "User", "Order", "Config", "Item", "Request", "Value", "State"];
/// A model that keeps its prompt and approves at once.
const MODEL: &str = r#"cat > "$PROMPT"; echo '{"findings":[],"verdict":"APPROVED"}'"#;

fn main() {
    let mut repository = Repository::empty();
    let bytes: usize = (0..FILES).map(|index| source(index, false).1.len()).sum();
    repository.import((0..FILES).map(|index| source(index, false)));
    repository.import((0..CHANGED).map(|index| source(index * 997, true)));
    repository.git(&["reset", "-q", "--hard"]);
    // Git reads every file that is as new as its index, until that is written again.
    std::thread::sleep(std::time::Duration::from_millis(1100));
    repository.git(&["update-index", "--force-write-index"]);

    let prompt = tempfile::NamedTempFile::new().unwrap();
    repository.variables = vec![
        ("TIERCEL_MODEL", "command".into()),
        ("TIERCEL_MODEL_COMMAND", MODEL.into()),
        ("PROMPT", prompt.path().to_str().unwrap().into()),
        // Nothing can be stored there, so every run builds its prompt and asks.
        ("TIERCEL_CACHE_DIR", "/dev/null/cache".into()),
    ];
    println!("{CHANGED} changed files of {FILES}, {} MB in four languages; {RUNS} runs", bytes / 1_000_000);
    let review = ["review", "--adversarial", "--depth", "single", "--no-write", "--format", "json", "--base", "HEAD^"];
    for (name, more) in [("working tree", &[][..]), ("--head HEAD", &["--head", "HEAD"])] {
        let timed = repository.measure(RUNS, TIERCEL, &[&review, more].concat());
        assert_eq!(timed.json()["usage"]["model_requests"], 1, "one prompt, and not from the cache");
        let prompt = std::fs::read_to_string(prompt.path()).unwrap();
        assert!(prompt.contains("audit"), "the prompt shows the change");
        let (milliseconds, megabytes) = (timed.seconds * 1e3, timed.megabytes);
        println!("{name:<13} median {milliseconds:.0} ms, peak memory {megabytes} MB, prompt {} bytes", prompt.len());
    }
}

/// A class of 4 to 36 methods, about 250 lines on average, that uses a class of another folder. A changed file has a
/// new call in two of its methods.
fn source(index: usize, is_changed: bool) -> (String, String) {
    let mut random = fastrand::Rng::with_seed(index as u64);
    let other = (index + 404) % FILES;
    let (folder, other_folder) = (index / 40, other / 40);
    let mut name = || format!("{}{}", VERBS[random.usize(..VERBS.len())], NOUNS[random.usize(..NOUNS.len())]);
    let mut methods = String::new();
    for number in 0..4 + (index * 7) % 33 {
        let (own, first, second, new) = (name(), name(), name(), name());
        let last =
            if is_changed && number % 2 == 1 && number < 4 { format!("{new}(audit") } else { "save(total".into() };
        methods.push_str(&method(index % 4, index, [&own, &first, &second, &last]));
    }
    let (extension, text) = match index % 4 {
        0 => (
            "ts",
            format!(
                "import {{ Service{other} }} from '../part{other_folder}/Service{other}';\n\n\
                 export class Service{index} {{\n  store: Service{other};\n\n{methods}}}\n"
            ),
        ),
        1 => (
            "py",
            format!(
                "from src.part{other_folder}.Service{other} import Service{other}\n\n\n\
                 class Service{index}:\n    store: Service{other}\n\n{methods}"
            ),
        ),
        2 => (
            "go",
            format!(
                "package part{folder}\n\nimport \"example.invalid/src/part{other_folder}\"\n\n\
                 type Service{index} struct {{\n\tstore *part{other_folder}.Service{other}\n}}\n\n{methods}"
            ),
        ),
        _ => (
            "java",
            format!(
                "package src.part{folder};\n\nimport src.part{other_folder}.Service{other};\n\n\
                 public class Service{index} {{\n  private Service{other} store;\n\n{methods}}}\n"
            ),
        ),
    };
    (format!("src/part{folder}/Service{index}.{extension}"), text)
}

/// A method of about 12 lines in one of the four languages. `last` is a call without its closing bracket.
fn method(language: usize, class: usize, [name, first, second, last]: [&str; 4]) -> String {
    const ABOUT: &str = "Adds up the items that the request may see, and records the total.";
    match language {
        0 => format!(
            "  /** {ABOUT} */\n  {name}(request: Request, options: Options): number {{\n    let total = 0;\n    \
             for (const item of this.store.{first}(request, options)) {{\n      if (item.value > options.limit) {{\n        \
             total += this.{second}(item, options);\n      }}\n    }}\n    this.store.{last}, options);\n    \
             return total;\n  }}\n\n"
        ),
        1 => format!(
            "    def {name}(self, request, options):\n        \"\"\"{ABOUT}\"\"\"\n        total = 0\n        \
             for item in self.store.{first}(request, options):\n            if item.value > options.limit:\n                \
             total += self.{second}(item, options)\n        self.store.{last}, options)\n        return total\n\n"
        ),
        2 => format!(
            "// {ABOUT}\nfunc (s *Service{class}) {name}(request Request, options Options) int {{\n\ttotal := 0\n\t\
             for _, item := range s.store.{first}(request, options) {{\n\t\tif item.value > options.limit {{\n\t\t\t\
             total += s.{second}(item, options)\n\t\t}}\n\t}}\n\ts.store.{last}, options)\n\treturn total\n}}\n\n"
        ),
        _ => format!(
            "  /** {ABOUT} */\n  public int {name}(Request request, Options options) {{\n    int total = 0;\n    \
             for (Item item : store.{first}(request, options)) {{\n      if (item.value > options.limit) {{\n        \
             total += {second}(item, options);\n      }}\n    }}\n    store.{last}, options);\n    return total;\n  }}\n\n"
        ),
    }
}
