//! Edits programs blindly. Where the reviewer is shown nothing but notes, the real interpreter has to run both sides
//! alike. `CONDENSED_SEEDS=50` runs it longer.

use fastrand::Rng;

use super::*;

/// The files that one seed edits, for each language.
const FILES: usize = 120;

/// A program, and what runs it.
struct Sample {
    extension: &'static str,
    /// The program, in blocks that are moved whole.
    blocks: &'static [&'static str],
    /// A command that takes a JSON list of programs on stdin, and prints a JSON list of what each did.
    oracle: [&'static str; 3],
}

const PYTHON: Sample = Sample {
    extension: "py",
    blocks: &[
        "import os\n",
        "import sys\n",
        "from math import sqrt, pow\n",
        "from operator import pow\n",
        "def one(a):\n    if a:\n        log('one')\n        log(a - 1)\n    log('''two\n    lines''')\n    return [a,\n        2]\n",
        "def two(a):\n    for b in a:\n        log(b)  # each\n    else:\n        log(f'{a} end')\n    return not a\n",
        "def three():\n    return sqrt(4), pow(2, 2), os.sep, sys.maxsize\n",
        "def four(a=three):\n    return a()\n",
        "def three():\n    return 'again'\n",
        "class A:\n    def f(self):\n        return 1\n    def g(self):\n        return 2\n",
        "log([one(0), one(1), two([1, 2]), two([])])\n",
        "log([three(), four(), A().f(), A().g()])\n",
    ],
    oracle: [
        "python3",
        "-c",
        "import json, sys
def run(source):
    seen = []
    try:
        exec(source, {'log': lambda it: seen.append(repr(it))})
    except BaseException as error:
        seen.append(type(error).__name__)
    return seen
print(json.dumps([run(it) for it in json.load(sys.stdin)]))",
    ],
};

const JAVASCRIPT: Sample = Sample {
    extension: "js",
    blocks: &[
        "let count = 0\n",
        "function one(a) {\n  if (a) {\n    log('one two')\n    count ++\n  }\n  return a + 1\n}\n",
        "function two(a) {\n  log(`a\n  ${a} b`) // each\n  return /a b/.test(a)\n}\n",
        "async function three() {\n  log(count - -1)\n}\n",
        "function four() {\n  try {\n    throw count\n  } catch (it) {\n    log(it)\n  }\n}\n",
        "function four() {\n  out: for (;;) {\n    for (;;) break out\n    return 4\n  }\n}\n",
        "class A {\n  f() { return 1 }\n  static g() { return 2 }\n  get h() { return 3 }\n}\n",
        "log([one(0), one(1), two('a b'), typeof three()]);\n",
        "log([four(), new A().f(), A.g(), new A().h, count]);\n",
    ],
    oracle: [
        "node",
        "-e",
        "const run = (source) => {
  const seen = [];
  const log = (it) => seen.push(JSON.stringify(it));
  try { require('vm').runInNewContext(source, { log }, { timeout: 2000 }); } catch (error) { seen.push(error?.name); }
  return seen;
};
process.on('unhandledRejection', () => {});
console.log(JSON.stringify(JSON.parse(require('fs').readFileSync(0, 'utf8')).map(run)));",
    ],
};

/// The program with one or two random edits of its order or its white space.
fn edited(blocks: &[&str], random: &mut Rng) -> String {
    let mut blocks = blocks.to_vec();
    let moves = random.u8(..3) == 0;
    if moves {
        let from = random.usize(..blocks.len());
        let block = blocks.remove(from);
        blocks.insert((from + random.usize(..5)).saturating_sub(2).min(blocks.len()), block);
    }
    let mut text = blocks.concat();
    for _ in 0..random.u8(u8::from(!moves)..2) {
        let spaces: Vec<_> = text.match_indices([' ', '\n']).map(|(offset, _)| offset).collect();
        let (space, anywhere) = (spaces[random.usize(..spaces.len())], random.usize(..text.len()));
        let white = [" ", "\n", "\t", "    ", "\n    "][random.usize(..5)];
        match random.u8(..6) {
            0 => text.insert_str(anywhere, white),
            1 => text.insert_str(space + 1, white),
            2 => text.replace_range(space..=space, white),
            3 => text.replace_range(space..=space, ""),
            4 => text = text.replacen("\n    ", "\n", random.usize(1..3)),
            _ => {
                let mut lines: Vec<_> = text.split_inclusive('\n').collect();
                let line = random.usize(1..lines.len());
                lines.swap(line - 1, line);
                text = lines.concat();
            }
        }
    }
    text
}

fn check(sample: &Sample) {
    let [program, arguments @ ..] = sample.oracle;
    if cleared(program).arg("--version").output().is_err() {
        return;
    }
    for seed in 0..std::env::var("CONDENSED_SEEDS").map_or(1, |seeds| seeds.parse().unwrap()) {
        let (mut random, old) = (Rng::with_seed(seed), sample.blocks.concat());
        let heads = std::iter::repeat_with(|| edited(sample.blocks, &mut random)).filter(|new| *new != old);
        let files: Vec<_> =
            heads.take(FILES).enumerate().map(|(it, new)| (format!("f{it}.{}", sample.extension), new)).collect();
        let edits: Vec<_> = files.iter().map(|(path, new)| (path.as_str(), old.as_str(), new.as_str())).collect();
        let shown = rows_of(&edits);
        assert!(shown.iter().all(|rows| has_sign(rows, "+-~")), "seed {seed}: an edit is not shown at all");
        let shrunk: Vec<_> =
            edits.iter().zip(&shown).filter(|(_, rows)| !has_sign(rows, "+-")).map(|(it, _)| it.2).collect();
        assert!(shrunk.len() > FILES / 10, "seed {seed}: only {} edits shrink", shrunk.len());

        let mut input = tempfile::tempfile().unwrap();
        serde_json::to_writer(&input, &[&[old.as_str()], shrunk.as_slice()].concat()).unwrap();
        std::io::Seek::rewind(&mut input).unwrap();
        let results = Run::of(cleared(program).args(arguments).stdin(input)).exits(0).json();
        assert!(
            results[0][4].is_string() && !results[0].to_string().contains("Error"),
            "the sample itself fails: {}",
            results[0]
        );
        for (index, new) in shrunk.iter().enumerate() {
            assert_eq!(results[index + 1], results[0], "seed {seed} shrinks this edit:\n{new}");
        }
    }
}

#[test]
fn what_shrinks_in_python_runs_as_before() {
    check(&PYTHON);
}

#[test]
fn what_shrinks_in_javascript_runs_as_before() {
    check(&JAVASCRIPT);
}
