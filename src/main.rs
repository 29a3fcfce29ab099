fn main() -> std::process::ExitCode {
    verify_first::cli::main()
}
