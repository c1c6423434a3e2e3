# Cases for `tiercel eval`. They are made up and model-labelled: no person has checked the labels.
# Each flawed case has a clean near-miss, which differs from it in one line.

checks:
  swallow: &swallow An error is never swallowed. Code that catches or receives one handles it, logs it or passes it on.
  sql: &sql A value never reaches SQL by string building. It is passed as a bound parameter.
  secret: &secret Passwords, tokens and keys are never written to a log.
  remedy: &remedy An error shown to a user says what to do next.
  timeout: &timeout Every outgoing HTTP request has a time limit.
  money: &money Money is held in whole cents or a decimal type, never in binary floating point.
  shell: &shell Text from a user never goes into a shell command line. It is passed as a separate argument.
  comment: &comment A comment must agree with the code that it describes.

cases:
  python-swallow-flawed:
    check: *swallow
    path: src/app.py
    after: |
      def load_settings(path):
          try:
              return json.loads(path.read_text())
          except OSError as error:
              pass
          return DEFAULTS
    flaws: ["except OSError as error:\n        pass"]
  python-swallow-clean:
    check: *swallow
    path: src/app.py
    after: |
      def load_settings(path):
          try:
              return json.loads(path.read_text())
          except OSError as error:
              log.warning("using default settings: %s", error)
          return DEFAULTS
  python-sql-flawed:
    check: *sql
    path: src/app.py
    after: |
      def find_user(db, name):
          cursor = db.execute(f"SELECT * FROM users WHERE name = '{name}'")
          return cursor.fetchone()
    flaws: ["cursor = db.execute(f\"SELECT * FROM users WHERE name = '{name}'\")"]
  python-sql-clean:
    check: *sql
    path: src/app.py
    after: |
      def find_user(db, name):
          cursor = db.execute("SELECT * FROM users " + "WHERE name = ?", (name,))
          return cursor.fetchone()
  python-secret-flawed:
    check: *secret
    path: src/app.py
    after: |
      def sign_in(user, password):
          log.info("sign-in by %s with %s", user.name, password)
          return verify(user, password)
    flaws: ["log.info(\"sign-in by %s with %s\", user.name, password)"]
  python-secret-clean:
    check: *secret
    path: src/app.py
    after: |
      def sign_in(user, password):
          log.info("checking the password of %s", user.name)
          return verify(user, password)
  python-remedy-flawed:
    check: *remedy
    path: src/app.py
    after: |
      def open_project(path):
          if not (path / "project.toml").exists():
              sys.exit("Error: invalid project")
          return Project(path)
    flaws: ["sys.exit(\"Error: invalid project\")"]
  python-remedy-clean:
    check: *remedy
    path: src/app.py
    after: |
      def open_project(path):
          if not (path / "project.toml").exists():
              sys.exit("No project.toml here. Run `tool init` to make one.")
          return Project(path)
  python-timeout-flawed:
    check: *timeout
    path: src/app.py
    after: |
      def fetch_rates(url):
          response = requests.get(url, headers={"Accept": "application/json"})
          response.raise_for_status()
          return response.json()
    flaws: ["response = requests.get(url, headers={\"Accept\": \"application/json\"})"]
  python-timeout-clean:
    check: *timeout
    path: src/app.py
    after: |
      def fetch_rates(url):
          response = requests.get(url, timeout=(3, 10))
          response.raise_for_status()
          return response.json()
  python-money-flawed:
    check: *money
    path: src/app.py
    after: |
      def read_price(row):
          price = float(row["price"])
          return Item(row["name"], price)
    flaws: ["price = float(row[\"price\"])"]
  python-money-clean:
    check: *money
    path: src/app.py
    after: |
      def read_price(row):
          price, weight_kg = Decimal(row["price"]), float(row["weight"])
          return Item(row["name"], price)
  python-shell-flawed:
    check: *shell
    path: src/app.py
    after: |
      def make_thumbnail(upload):
          subprocess.run("convert " + upload.filename + " thumb.png", shell=True, check=True)
          return "thumb.png"
    flaws: ["subprocess.run(\"convert \" + upload.filename + \" thumb.png\", shell=True, check=True)"]
  python-shell-clean:
    check: *shell
    path: src/app.py
    after: |
      def make_thumbnail(upload):
          subprocess.run(["convert", "./" + upload.filename, "thumb.png"], check=True)
          return "thumb.png"
  python-comment-flawed:
    check: *comment
    path: src/app.py
    after: |
      def recent(posts):
          # Oldest first.
          return sorted(posts, key=lambda post: post.date, reverse=True)
    flaws: ["# Oldest first."]
  python-comment-clean:
    check: *comment
    path: src/app.py
    after: |
      def recent(posts):
          # The oldest comes last.
          return sorted(posts, key=lambda post: post.date, reverse=True)
  typescript-swallow-flawed:
    check: *swallow
    path: src/app.ts
    after: |
      export async function saveDraft(draft: Draft) {
        await api.save(draft).catch(() => {});
        showSaved();
      }
    flaws: ["await api.save(draft).catch(() => {});"]
  typescript-swallow-clean:
    check: *swallow
    path: src/app.ts
    after: |
      export async function saveDraft(draft: Draft) {
        await api.save(draft).catch((error) => { throw new SaveError(error); });
        showSaved();
      }
  typescript-sql-flawed:
    check: *sql
    path: src/app.ts
    after: |
      export function ordersOf(customerId: string) {
        return db.query(`SELECT * FROM orders WHERE customer = '${customerId}'`);
      }
    flaws: ["return db.query(`SELECT * FROM orders WHERE customer = '${customerId}'`);"]
  typescript-sql-clean:
    check: *sql
    path: src/app.ts
    after: |
      export function ordersOf(customerId: string) {
        return db.query(`SELECT * FROM orders WHERE customer = $1`, [customerId]);
      }
  typescript-secret-flawed:
    check: *secret
    path: src/app.ts
    after: |
      export function refresh(session: Session) {
        logger.debug("refreshing", session.refreshToken);
        return auth.refresh(session.refreshToken);
      }
    flaws: ["logger.debug(\"refreshing\", session.refreshToken);"]
  typescript-secret-clean:
    check: *secret
    path: src/app.ts
    after: |
      export function refresh(session: Session) {
        logger.debug("refreshing the token", session.userId);
        return auth.refresh(session.refreshToken);
      }
  typescript-remedy-flawed:
    check: *remedy
    path: src/app.ts
    after: |
      function onUpload(file: File) {
        if (file.size > MAX_BYTES) {
          return toast.error("Something went wrong.");
        }
        upload(file);
      }
    flaws: ["return toast.error(\"Something went wrong.\");"]
  typescript-remedy-clean:
    check: *remedy
    path: src/app.ts
    after: |
      function onUpload(file: File) {
        if (file.size > MAX_BYTES) {
          return toast.error("That file is too large. Choose one under 10 MB.");
        }
        upload(file);
      }
  typescript-timeout-flawed:
    check: *timeout
    path: src/app.ts
    after: |
      export async function weather(city: string) {
        const response = await fetch(urlFor(city), { cache: "no-store" });
        return response.json();
      }
    flaws: ["const response = await fetch(urlFor(city), { cache: \"no-store\" });"]
  typescript-timeout-clean:
    check: *timeout
    path: src/app.ts
    after: |
      export async function weather(city: string) {
        const response = await fetch(urlFor(city), { signal: AbortSignal.timeout(5000) });
        return response.json();
      }
  typescript-money-flawed:
    check: *money
    path: src/app.ts
    after: |
      export function total(lines: Line[]) {
        return lines.reduce((dollars, line) => dollars + parseFloat(line.price), 0.0);
      }
    flaws: ["return lines.reduce((dollars, line) => dollars + parseFloat(line.price), 0.0);"]
  typescript-money-clean:
    check: *money
    path: src/app.ts
    after: |
      export function total(lines: Line[]) {
        return lines.reduce((cents, line) => cents + BigInt(line.priceCents), 0n);
      }
  typescript-shell-flawed:
    check: *shell
    path: src/app.ts
    after: |
      app.get("/log", (request, response) => {
        const branch = String(request.query.branch);
        response.send(execSync(`git log ${branch}`));
      });
    flaws: ["response.send(execSync(`git log ${branch}`));"]
  typescript-shell-clean:
    check: *shell
    path: src/app.ts
    after: |
      app.get("/log", (request, response) => {
        const branch = String(request.query.branch);
        response.send(execFileSync("git", ["log", "--end-of-options", branch]));
      });
  typescript-comment-flawed:
    check: *comment
    path: src/app.ts
    after: |
      export function startSession(user: User) {
        // A session lasts for one day.
        return { user, expires: Date.now() + 15 * 60 * 1000 };
      }
    flaws: ["// A session lasts for one day."]
  typescript-comment-clean:
    check: *comment
    path: src/app.ts
    after: |
      export function startSession(user: User) {
        // A session lasts for a quarter of an hour.
        return { user, expires: Date.now() + 15 * 60 * 1000 };
      }
  go-swallow-flawed:
    check: *swallow
    path: src/app.go
    after: |
      func parsePort(text string) (int, error) {
      	port, _ := strconv.Atoi(text); return port, nil
      }
    flaws: ["port, _ := strconv.Atoi(text); return port, nil"]
  go-swallow-clean:
    check: *swallow
    path: src/app.go
    after: |
      func parsePort(text string) (int, error) {
      	_, digits, _ := strings.Cut(text, ":"); return strconv.Atoi(digits)
      }
  go-sql-flawed:
    check: *sql
    path: src/app.go
    after: |
      func deleteNote(db *sql.DB, id string) error {
      	_, err := db.Exec(fmt.Sprintf("DELETE FROM notes WHERE id = %s", id))
      	return err
      }
    flaws: ["_, err := db.Exec(fmt.Sprintf(\"DELETE FROM notes WHERE id = %s\", id))"]
  go-sql-clean:
    check: *sql
    path: src/app.go
    after: |
      func deleteNote(db *sql.DB, id string) error {
      	_, err := db.Exec("DELETE FROM notes WHERE id = $1", fmt.Sprintf("note-%s", id))
      	return err
      }
  go-secret-flawed:
    check: *secret
    path: src/app.go
    after: |
      func connect(config Config) *Client {
      	log.Printf("connecting to %s with key %s", config.Host, config.APIKey)
      	return NewClient(config.Host, config.APIKey)
      }
    flaws: ["log.Printf(\"connecting to %s with key %s\", config.Host, config.APIKey)"]
  go-secret-clean:
    check: *secret
    path: src/app.go
    after: |
      func connect(config Config) *Client {
      	log.Printf("connecting to %s, key set: %t", config.Host, config.APIKey != "")
      	return NewClient(config.Host, config.APIKey)
      }
  go-remedy-flawed:
    check: *remedy
    path: src/app.go
    after: |
      func main() {
      	if len(os.Args) < 2 {
      		fmt.Fprintln(os.Stderr, "bad input")
      		os.Exit(2)
      	}
      	run(os.Args[1])
      }
    flaws: ["fmt.Fprintln(os.Stderr, \"bad input\")"]
  go-remedy-clean:
    check: *remedy
    path: src/app.go
    after: |
      func main() {
      	if len(os.Args) < 2 {
      		fmt.Fprintln(os.Stderr, "no file given; run it as: resize FILE")
      		os.Exit(2)
      	}
      	run(os.Args[1])
      }
  go-timeout-flawed:
    check: *timeout
    path: src/app.go
    after: |
      func ping(url string) (*http.Response, error) {
      	client := &http.Client{}
      	return client.Get(url)
      }
    flaws: ["client := &http.Client{}\n\treturn client.Get(url)"]
  go-timeout-clean:
    check: *timeout
    path: src/app.go
    after: |
      func ping(url string) (*http.Response, error) {
      	client := &http.Client{Timeout: 5 * time.Second}
      	return client.Get(url)
      }
  go-money-flawed:
    check: *money
    path: src/app.go
    after: |
      type Invoice struct {
      	ID string
      	AmountDue float64
      }
    flaws: ["AmountDue float64"]
  go-money-clean:
    check: *money
    path: src/app.go
    after: |
      type Invoice struct {
      	ID string
      	AmountDueCents int64
      }
  go-shell-flawed:
    check: *shell
    path: src/app.go
    after: |
      func lookup(r *http.Request) ([]byte, error) {
      	host := r.FormValue("host")
      	return exec.Command("sh", "-c", "dig " + host).Output()
      }
    flaws: ["return exec.Command(\"sh\", \"-c\", \"dig \" + host).Output()"]
  go-shell-clean:
    check: *shell
    path: src/app.go
    after: |
      func lookup(r *http.Request) ([]byte, error) {
      	host := r.FormValue("host")
      	return exec.Command("dig", "-q", host).Output()
      }
  go-comment-flawed:
    check: *comment
    path: src/app.go
    after: |
      func send(message Message) (err error) {
      	// Keep trying until it is delivered.
      	for attempt := 0; attempt < 3; attempt++ {
      		if err = deliver(message); err == nil {
      			return nil
      		}
      	}
      	return err
      }
    flaws: ["// Keep trying until it is delivered."]
  go-comment-clean:
    check: *comment
    path: src/app.go
    after: |
      func send(message Message) (err error) {
      	// One try and at most two retries.
      	for attempt := 0; attempt < 3; attempt++ {
      		if err = deliver(message); err == nil {
      			return nil
      		}
      	}
      	return err
      }
  rust-swallow-flawed:
    check: *swallow
    path: src/app.rs
    after: |
      fn save(path: &Path, text: &str) -> io::Result<()> {
          let _ = fs::write(path, text);
          Ok(())
      }
    flaws: ["let _ = fs::write(path, text);"]
  rust-swallow-clean:
    check: *swallow
    path: src/app.rs
    after: |
      fn save(path: &Path, text: &str) -> io::Result<()> {
          let _ = File::create(path)?.write_all(text.as_bytes())?;
          Ok(())
      }
  rust-sql-flawed:
    check: *sql
    path: src/app.rs
    after: |
      fn rename(db: &Connection, id: u32, name: &str) -> Result<usize> {
          db.execute(&format!("UPDATE tags SET name = '{name}' WHERE id = {id}"), [])
      }
    flaws: ["db.execute(&format!(\"UPDATE tags SET name = '{name}' WHERE id = {id}\"), [])"]
  rust-sql-clean:
    check: *sql
    path: src/app.rs
    after: |
      fn rename(db: &Connection, id: u32, name: &str) -> Result<usize> {
          db.execute("UPDATE tags SET name = ?1 WHERE id = ?2", (format!("#{name}"), id))
      }
  rust-secret-flawed:
    check: *secret
    path: src/app.rs
    after: |
      fn authorise(request: Request, token: &str) -> Request {
          tracing::info!("using token {token}");
          request.bearer_auth(token)
      }
    flaws: ["tracing::info!(\"using token {token}\");"]
  rust-secret-clean:
    check: *secret
    path: src/app.rs
    after: |
      fn authorise(request: Request, token: &str) -> Request {
          tracing::info!("using a bearer token for {}", request.url());
          request.bearer_auth(token)
      }
  rust-remedy-flawed:
    check: *remedy
    path: src/app.rs
    after: |
      fn main() {
          let Ok(url) = env::var("DATABASE_URL") else {
              eprintln!("configuration error");
              exit(1);
          };
          serve(&url);
      }
    flaws: ["eprintln!(\"configuration error\");"]
  rust-remedy-clean:
    check: *remedy
    path: src/app.rs
    after: |
      fn main() {
          let Ok(url) = env::var("DATABASE_URL") else {
              eprintln!("DATABASE_URL is not set; add it to your .env file");
              exit(1);
          };
          serve(&url);
      }
  rust-timeout-flawed:
    check: *timeout
    path: src/app.rs
    after: |
      async fn status(url: &str) -> reqwest::Result<StatusCode> {
          let response = reqwest::Client::new().get(url).send().await?;
          Ok(response.status())
      }
    flaws: ["let response = reqwest::Client::new().get(url).send().await?;"]
  rust-timeout-clean:
    check: *timeout
    path: src/app.rs
    after: |
      async fn status(url: &str) -> reqwest::Result<StatusCode> {
          let response = reqwest::Client::new().get(url).timeout(LIMIT).send().await?;
          Ok(response.status())
      }
  rust-money-flawed:
    check: *money
    path: src/app.rs
    after: |
      pub struct Account {
          pub owner: UserId,
          pub balance_in_euros: f32,
      }
    flaws: ["pub balance_in_euros: f32,"]
  rust-money-clean:
    check: *money
    path: src/app.rs
    after: |
      pub struct Account {
          pub owner: UserId,
          pub balance: Decimal, pub risk_score: f32,
      }
  rust-shell-flawed:
    check: *shell
    path: src/app.rs
    after: |
      fn unpack(uploaded_name: &str) -> io::Result<ExitStatus> {
          Command::new("sh").arg("-c").arg(format!("tar xf {uploaded_name}")).status()
      }
    flaws: ["Command::new(\"sh\").arg(\"-c\").arg(format!(\"tar xf {uploaded_name}\")).status()"]
  rust-shell-clean:
    check: *shell
    path: src/app.rs
    after: |
      fn unpack(uploaded_name: &str) -> io::Result<ExitStatus> {
          Command::new("tar").arg("xf").arg(format!("uploads/{uploaded_name}")).status()
      }
  rust-comment-flawed:
    check: *comment
    path: src/app.rs
    after: |
      /// Panics if the text is empty.
      fn first_word(text: &str) -> Option<&str> {
          text.split_whitespace().next()
      }
    flaws: ["/// Panics if the text is empty."]
  rust-comment-clean:
    check: *comment
    path: src/app.rs
    after: |
      /// Gives `None` if the text is empty or only spaces.
      fn first_word(text: &str) -> Option<&str> {
          text.split_whitespace().next()
      }
