//! A repository on the loopback GitHub, with a user's verbs: open, push, comment, look at the gate.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Value, json};

use super::github::{BOT, Comment, GitHub, PullState, REPOSITORY, Thread, Token};
use super::{Finished, Project, Step, git};

/// People are named after their role.
const PEOPLE: [(&str, &str); 6] = [
    ("author", "write"),
    ("writer", "write"),
    ("maintainer", "maintain"),
    ("admin", "admin"),
    ("lead", "custom-maintain"),
    ("outsider", "read"),
];

#[derive(Clone)]
pub struct World {
    pub github: Arc<GitHub>,
    /// The clone in which everybody commits.
    pub clone: Arc<Project>,
    pub bare: PathBuf,
}

#[derive(Clone)]
pub struct Pull {
    pub world: World,
    pub number: u64,
}

impl World {
    pub fn with(files: &[(&str, &str)]) -> Self {
        Self::hosted(files, false)
    }

    pub fn hosted(files: &[(&str, &str)], enterprise: bool) -> Self {
        let clone = Project::empty();
        let bare = clone.beside("bare.git");
        clone.git(&["init", "-q", "--bare", "--template=", "-b", "main", bare.to_str().unwrap()]);
        clone.git(&["remote", "add", "origin", bare.to_str().unwrap()]);
        clone.commit(files).git(&["push", "-q", "origin", "main"]);
        let github = GitHub::start(bare.clone(), enterprise);
        github.state().roles = PEOPLE.map(|(login, role)| (login.to_owned(), role)).into();
        Self { github: Arc::new(github), clone: Arc::new(clone), bare }
    }

    pub fn push_to_main(&self, files: &[(&str, &str)]) -> &Self {
        self.on_main(|clone| _ = clone.commit(files))
    }

    pub fn on_main(&self, act: impl FnOnce(&Project)) -> &Self {
        self.clone.git(&["switch", "-q", "main"]);
        act(&self.clone);
        self.clone.git(&["push", "-q", "origin", "main"]);
        self
    }

    pub fn open_pr(&self, files: &[(&str, &str)]) -> Pull {
        self.open_pr_by("author", files)
    }

    /// The outsider's comes from a fork.
    pub fn open_pr_by(&self, author: &str, files: &[(&str, &str)]) -> Pull {
        let number = self.github.state().pulls.len() as u64 + 1;
        let branch = format!("feature/{number}");
        self.clone.git(&["branch", &branch, "main"]);
        let pull = PullState {
            author: author.into(),
            branch,
            base: "main".into(),
            from_fork: author == "outsider",
            draft: false,
            merged_as: None,
            title: "A change".into(),
            labels: Vec::new(),
            retargeted_at: None,
            assignees: Vec::new(),
            milestone: None,
            body: String::new(),
            issues: Vec::new(),
        };
        self.github.state().pulls.insert(number, pull);
        let pull = Pull { world: self.clone(), number };
        pull.push(files);
        pull
    }

    /// A job for `event`, with `checkout` at depth 1, as `actions/checkout` leaves it.
    pub fn step(&self, event: &str, mut payload: Value, checkout: Option<&str>) -> Step {
        let folder = self.clone.beside(&format!("job-{}", self.github.state().tick()));
        let workspace = folder.join("workspace");
        fs::create_dir_all(&workspace).unwrap();
        if let Some(commit) = checkout {
            git(&workspace, &["init", "-q", "--template="]);
            git(&workspace, &["fetch", "-q", "--depth=1", &format!("file://{}", self.bare.display()), commit]);
            git(&workspace, &["checkout", "-q", "--detach", "FETCH_HEAD"]);
            git(&workspace, &["remote", "add", "origin", &self.github.clone_url()]);
        }
        payload["repository"] = json!({ "full_name": REPOSITORY, "default_branch": "main" });
        fs::write(folder.join("event.json"), payload.to_string()).unwrap();
        let mut command = self.clone.command(&[]);
        command.current_dir(&workspace).envs(self.github.variables());
        command.envs([
            ("GITHUB_EVENT_NAME", event),
            ("GITHUB_REPOSITORY", REPOSITORY),
            ("GITHUB_RUN_ID", "7"),
            ("INPUT_MODEL", ""),
        ]);
        let files = [
            ("GITHUB_WORKSPACE", "workspace"),
            ("GITHUB_EVENT_PATH", "event.json"),
            ("GITHUB_OUTPUT", "output"),
            ("GITHUB_STEP_SUMMARY", "summary"),
        ];
        command.envs(files.map(|(name, file)| (name, folder.join(file))));
        Step { world: self.clone(), folder, workspace, command, token: Token::default() }
    }

    /// `state: description` of a commit's gate, or `none`.
    pub fn gate_of(&self, commit: &str) -> String {
        let state = self.github.state();
        let latest =
            state.statuses.get(commit).into_iter().flatten().rfind(|status| status["context"] == "tiercel/gate");
        latest.map_or("none".into(), |status| {
            format!("{}: {}", status["state"].as_str().unwrap(), status["description"].as_str().unwrap())
        })
    }

    /// The files on the findings branch, less the records beside them.
    pub fn findings_files(&self) -> Vec<String> {
        self.files_on("tiercel/findings").into_iter().filter(|path| !path.contains("/record.")).collect()
    }

    pub fn files_on(&self, branch: &str) -> Vec<String> {
        if self.github.state().commit_of(branch).is_none() {
            return Vec::new();
        }
        git(&self.bare, &["ls-tree", "-r", "--name-only", branch]).lines().map(str::to_owned).collect()
    }

    /// The API requests since this was last asked.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.github.state().requests)
    }
}

impl Pull {
    pub fn state(&self) -> PullState {
        self.world.github.state().pulls[&self.number].clone()
    }

    pub fn edit(&self, change: impl FnOnce(&mut PullState)) -> &Self {
        change(self.world.github.state().pulls.get_mut(&self.number).unwrap());
        self
    }

    pub fn retarget(&self, base: &str) -> &Self {
        let now = self.world.github.state().tick();
        self.edit(|pull| (pull.base, pull.retargeted_at) = (base.into(), Some(now)))
    }

    pub fn label(&self, labels: &[&str]) -> &Self {
        self.edit(|pull| pull.labels = labels.iter().map(|label| (*label).to_owned()).collect())
    }

    /// The `pull_request` job for an action other than a push.
    pub fn on(&self, action: &str) -> Step {
        self.world.step("pull_request", self.payload(action), Some(&self.merge_commit()))
    }

    /// The state of the gate on a merge queue's commit for it.
    pub fn through_the_queue(&self, prepare: impl FnOnce(Step) -> Step) -> String {
        let (step, commit) = self.enqueue();
        prepare(step).run();
        self.world.gate_of(&commit).split(':').next().unwrap().to_owned()
    }

    fn base(&self) -> String {
        self.world.github.state().base(self.number)
    }

    pub fn head(&self) -> String {
        self.world.github.state().head(self.number)
    }

    pub fn push(&self, files: &[(&str, &str)]) -> &Self {
        self.force_push(|clone| _ = clone.commit(files))
    }

    /// Does anything to the branch, and pushes it.
    pub fn force_push(&self, act: impl FnOnce(&Project)) -> &Self {
        let (clone, target) = (&self.world.clone, self.world.github.state().head_ref(self.number));
        clone.git(&["switch", "-q", &self.state().branch]);
        act(clone);
        clone.git(&["push", "-qf", "origin", &format!("HEAD:{target}")]);
        self
    }

    /// GitHub's test merge of the head into the base.
    pub fn merge_commit(&self) -> String {
        let (base, head, bare) = (self.base(), self.head(), &self.world.bare);
        git(
            bare,
            &[
                "commit-tree",
                "-p",
                &base,
                "-p",
                &head,
                "-m",
                "Merge",
                &git(bare, &["merge-tree", "--write-tree", &base, &head]),
            ],
        )
    }

    pub fn payload(&self, action: &str) -> Value {
        let (pull, base) = (self.state(), self.base());
        json!({
            "action": action,
            "sender": { "login": pull.author },
            "pull_request": {
                "number": self.number,
                "state": "open",
                "draft": pull.draft,
                "user": { "login": pull.author },
                "head": { "sha": self.head(), "ref": pull.branch, "repo": { "full_name": self.head_repository() } },
                "base": { "sha": base, "ref": pull.base, "repo": { "full_name": REPOSITORY } },
            },
        })
    }

    fn head_repository(&self) -> &str {
        if self.state().from_fork { "outsider/app" } else { REPOSITORY }
    }

    /// The `pull_request` job. A fork's and Dependabot's get a read-only token.
    pub fn step(&self) -> Step {
        let pull = self.state();
        let step = self.world.step("pull_request", self.payload("synchronize"), Some(&self.merge_commit()));
        if pull.from_fork || pull.author == "dependabot[bot]" { step.token(Token::for_a_fork()) } else { step }
    }

    pub fn review(&self) -> Finished {
        self.step().run()
    }

    /// The `workflow_run` job that follows a run on `event`.
    pub fn after(&self, event: &str) -> Step {
        self.after_attempt(event, 1)
    }

    /// After a comment, GitHub names the base's repository even for a fork.
    pub fn after_attempt(&self, event: &str, attempt: u32) -> Step {
        let pull = self.state();
        let is_comment = event == "pull_request_review_comment";
        let commenter = self.comments().into_iter().map(|comment| comment.author).rfind(|author| author != BOT);
        let run = json!({
            "id": 7,
            "name": "Tiercel",
            "run_attempt": attempt,
            "event": event,
            "conclusion": "success",
            "head_sha": self.head(),
            "head_branch": pull.branch,
            "head_repository": { "full_name": if is_comment { REPOSITORY } else { self.head_repository() } },
            "actor": { "login": commenter.filter(|_| is_comment).unwrap_or(pull.author) },
            "pull_requests": [],
        });
        self.world.step("workflow_run", json!({ "action": "completed", "workflow_run": run }), Some("main"))
    }

    /// Writes a comment, and returns the job that it starts. That job has no checkout unless one is named.
    pub fn write_comment(&self, author: &str, thread: Option<&Thread>, body: &str, checkout: Option<&str>) -> Step {
        let id = self.world.github.state().add_comment(self.number, thread.map(|thread| thread.id), author, body);
        self.comment_event("created", id, thread.is_some(), body, checkout)
    }

    pub fn comment_event(&self, action: &str, id: u64, in_thread: bool, body: &str, checkout: Option<&str>) -> Step {
        let issue = || json!({ "action": action, "issue": { "number": self.number, "pull_request": {} } });
        let mut payload = if in_thread { self.payload(action) } else { issue() };
        payload["comment"] = json!({ "id": id, "body": body, "author_association": "OWNER" });
        let step =
            self.world.step(if in_thread { "pull_request_review_comment" } else { "issue_comment" }, payload, checkout);
        if in_thread && self.state().from_fork { step.token(Token::for_a_fork()) } else { step }
    }

    pub fn comment(&self, author: &str, body: &str) -> &Self {
        self.write_comment(author, None, body, None).run().exits(0);
        self
    }

    pub fn reply(&self, thread: &Thread, author: &str, body: &str) -> &Self {
        self.write_comment(author, Some(thread), body, None).run().exits(0);
        self
    }

    /// Puts there what an earlier version posted: a comment, or with a path and a line, a thread.
    pub fn restore(&self, place: Option<(&str, u64)>, body: &str) {
        let mut state = self.world.github.state();
        match place {
            Some(place) => state.add_thread(self.number, BOT, place, body),
            None => state.add_comment(self.number, None, BOT, body),
        };
    }

    pub fn resolve(&self, thread: &Thread, by: &str) {
        self.world.github.state().threads.iter_mut().find(|other| other.id == thread.id).unwrap().resolved_by =
            Some(by.into());
    }

    pub fn delete_comment(&self, id: u64) {
        self.world.github.state().comments.retain(|comment| comment.id != id);
    }

    /// The `merge_group` job, and the commit that it is for.
    pub fn enqueue(&self) -> (Step, String) {
        let (base, head) = (self.base(), self.merge_commit());
        let group = json!({ "head_sha": head, "base_sha": base, "head_ref": format!("refs/heads/gh-readonly-queue/main/pr-{}-{base}", self.number) });
        (
            self.world.step("merge_group", json!({ "action": "checks_requested", "merge_group": group }), Some(&head)),
            head,
        )
    }

    /// The state of the head's gate.
    pub fn gate(&self) -> String {
        self.gate_text().split(':').next().unwrap().to_owned()
    }

    pub fn gate_text(&self) -> String {
        self.world.gate_of(&self.head())
    }

    pub fn threads(&self) -> Vec<Thread> {
        self.world.github.state().threads.iter().filter(|thread| thread.pull == self.number).cloned().collect()
    }

    /// Whether each thread is resolved.
    pub fn resolved(&self) -> Vec<bool> {
        self.threads().iter().map(|thread| thread.resolved_by.is_some()).collect()
    }

    pub fn comments(&self) -> Vec<Comment> {
        self.world.github.state().comments.iter().filter(|comment| comment.pull == self.number).cloned().collect()
    }

    pub fn summaries(&self) -> Vec<Comment> {
        self.comments()
            .into_iter()
            .filter(|comment| {
                comment.body.contains("### ") && comment.body.contains(" Tiercel: ") && comment.author != "outsider"
            })
            .collect()
    }

    #[track_caller]
    pub fn summary(&self) -> Comment {
        let mut summaries = self.summaries();
        assert_eq!(summaries.len(), 1, "{summaries:#?}");
        summaries.remove(0)
    }

    /// The text of Tiercel's answers to commands.
    pub fn answers(&self) -> Vec<String> {
        let answers = self
            .comments()
            .into_iter()
            .filter(|comment| comment.author == BOT && comment.body.starts_with("<!-- tiercel:reply "));
        answers.map(|comment| comment.body.split_once('\n').unwrap().1.to_owned()).collect()
    }

    pub fn annotations(&self) -> Vec<Value> {
        let head = self.head();
        let state = self.world.github.state();
        state
            .check_runs
            .iter()
            .filter(|run| run.fields["head_sha"] == head)
            .flat_map(|run| run.annotations.clone())
            .collect()
    }
}
