fn main() -> std::process::ExitCode {
    tiercel::run()
}
