//! For each language: 30 usual lint and security rules, real files, and an edit inside one of their functions.

use ast_grep_language::{LanguageExt, SupportLang};
use walkdir::WalkDir;

pub struct Language {
    pub name: &'static str,
    grammar: SupportLang,
    extension: &'static str,
    /// The variable that names the folder with its source.
    source: &'static str,
    /// In the syntax that all three tools share, once `$$$` is `...`.
    pub rules: [&'static str; 30],
    /// The three lines that an edit adds. `CALL` stands for a call.
    lines: [&'static str; 3],
}

pub const PYTHON: Language = Language {
    name: "Python",
    grammar: SupportLang::Python,
    extension: ".py",
    source: "PYTHON_SOURCE",
    rules: [
        "print($$$)",
        "eval($$$)",
        "exec($$$)",
        "input($$$)",
        "breakpoint()",
        "globals()",
        "__import__($$$)",
        "exit($$$)",
        "os.system($$$)",
        "os.popen($$$)",
        "os.chmod($$$)",
        "pickle.loads($$$)",
        "pickle.load($$$)",
        "marshal.loads($$$)",
        "yaml.load($$$)",
        "hashlib.md5($$$)",
        "hashlib.sha1($$$)",
        "tempfile.mktemp($$$)",
        "random.random()",
        "time.sleep($$$)",
        "pdb.set_trace()",
        "shutil.rmtree($$$)",
        "subprocess.call($$$)",
        "ssl.wrap_socket($$$)",
        "requests.get($$$)",
        "logging.warn($$$)",
        "datetime.utcnow()",
        "$A.has_key($B)",
        "$A.assertEquals($$$)",
        "sys.path.append($A)",
    ],
    lines: ["added = 1", "result = CALL", "del added"],
};

pub const TYPESCRIPT: Language = Language {
    name: "TypeScript",
    grammar: SupportLang::TypeScript,
    extension: ".ts",
    source: "TYPESCRIPT_SOURCE",
    rules: [
        "console.log($$$)",
        "console.debug($$$)",
        "console.trace($$$)",
        "eval($$$)",
        "alert($$$)",
        "confirm($$$)",
        "require($$$)",
        "parseInt($A)",
        "isNaN($A)",
        "escape($A)",
        "setTimeout($$$)",
        "setInterval($$$)",
        "process.exit($$$)",
        "document.write($$$)",
        "Math.random()",
        "Date.now()",
        "JSON.parse($$$)",
        "Object.assign($$$)",
        "fs.readFileSync($$$)",
        "fs.writeFileSync($$$)",
        "crypto.createHash($$$)",
        "localStorage.setItem($$$)",
        "describe.only($$$)",
        "it.only($$$)",
        "new Function($$$)",
        "new Buffer($$$)",
        "new Array($$$)",
        "$A.hasOwnProperty($B)",
        "$A.substr($$$)",
        "$A.forEach($B)",
    ],
    lines: ["const added = 1;", "const result = CALL;", "keep(result);"],
};

pub const GO: Language = Language {
    name: "Go",
    grammar: SupportLang::Go,
    extension: ".go",
    source: "GO_SOURCE",
    rules: [
        "fmt.Println($$$)",
        "fmt.Printf($$$)",
        "fmt.Print($$$)",
        "println($$$)",
        "panic($$$)",
        "recover()",
        "os.Exit($$$)",
        "os.Chmod($$$)",
        "os.Setenv($$$)",
        "os.RemoveAll($$$)",
        "log.Fatal($$$)",
        "log.Fatalf($$$)",
        "log.Println($$$)",
        "time.Sleep($$$)",
        "time.Now()",
        "md5.New()",
        "sha1.New()",
        "rand.Intn($$$)",
        "rand.Seed($$$)",
        "exec.Command($$$)",
        "http.Get($$$)",
        "http.ListenAndServe($$$)",
        "ioutil.ReadAll($$$)",
        "ioutil.ReadFile($$$)",
        "ioutil.TempFile($$$)",
        "context.TODO()",
        "unsafe.Pointer($$$)",
        "strings.Title($$$)",
        "reflect.DeepEqual($$$)",
        "$A.Skip($$$)",
    ],
    lines: ["added := 1", "CALL", "_ = added"],
};

/// A file with three new lines, the first of which has the number `line`.
pub struct Edited {
    pub path: String,
    pub text: String,
    pub line: u64,
}

impl Language {
    /// The first files by name that are UTF-8, with Unix line endings. Installed packages only make up the number.
    pub fn sources(&self, count: usize) -> Vec<(String, String)> {
        let root = std::env::var(self.source).unwrap();
        let mut paths: Vec<_> = WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path()).collect();
        paths.sort_by_key(|path| (path.iter().any(|part| part == "site-packages"), path.clone()));
        let read = |path: &str| Some((format!("src{}", &path[root.len()..]), std::fs::read_to_string(path).ok()?));
        let names = paths.iter().filter_map(|path| path.to_str());
        let files =
            names.filter(|path| path.ends_with(self.extension) && !path.contains("/testdata/")).filter_map(read);
        files
            .filter(|(_, text)| !text.contains(['\r', '\0', '\u{feff}']) && text.lines().count() > 9)
            .take(count)
            .collect()
    }

    /// The rules, as a check file.
    pub fn checks(&self) -> String {
        let check = |(index, rule)| format!("## r{index}\n### Pattern\n```ast-grep {}\n{rule}\n```\n", self.grammar);
        self.rules.iter().enumerate().map(check).collect()
    }

    /// Edits `count` of the files that have a function, evenly spread. One in five gains a violation.
    pub fn edit(&self, files: &[(String, String)], count: usize) -> Vec<Edited> {
        let places: Vec<_> = files.iter().filter_map(|file| Some((file, self.place_in(&file.1)?))).collect();
        assert!(places.len() >= count, "only {} files have a function", places.len());
        let edit = |seed: usize| {
            let ((path, text), offset) = places[seed * places.len() / count];
            let violation = self.rules[seed / 5 % 30].replace("$$$", "added, 2").replace('$', "");
            let call = if seed.is_multiple_of(5) { &violation } else { "record(added)" };
            let (above, below) = text.split_at(text[..offset].rfind('\n').unwrap() + 1);
            let indentation = &text[above.len()..offset];
            let added = self.lines.map(|line| format!("{indentation}{}\n", line.replace("CALL", call))).concat();
            Edited { path: path.clone(), text: [above, &added, below].concat(), line: above.lines().count() as u64 + 1 }
        };
        (0..count).map(edit).collect()
    }

    /// The offset of the statement in a function that is nearest to the middle of the file, and starts its line.
    fn place_in(&self, text: &str) -> Option<usize> {
        const FUNCTIONS: [&str; 5] = [
            "function_definition",
            "function_declaration",
            "method_definition",
            "method_declaration",
            "arrow_function",
        ];
        let tree = self.grammar.ast_grep(text);
        let root = tree.root();
        let statements = root.dfs().filter(|node| {
            node.kind().ends_with("_statement")
                && text[..node.range().start].trim_end_matches([' ', '\t']).ends_with('\n')
                && node
                    .parent()
                    .is_some_and(|parent| parent.kind().ends_with("block") || parent.kind() == "statement_list")
                && node.ancestors().any(|above| FUNCTIONS.contains(&&*above.kind()))
        });
        statements.map(|node| node.range().start).min_by_key(|offset| offset.abs_diff(text.len() / 2))
    }
}
