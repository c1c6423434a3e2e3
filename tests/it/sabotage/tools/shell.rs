use super::*;

pub fn shellcheck() -> Tool {
    Tool {
        name: "shellcheck",
        command: "shellcheck scripts/*.sh release.sh",
        files: vec![
            (".shellcheckrc", "shell=sh\n"),
            ("scripts/legacy.sh", "#!/bin/sh\nspare=1\ncd orders\nls $1\n"),
            ("scripts/build.sh", "#!/bin/sh\necho building\n"),
            ("release.sh", "#!/bin/sh\necho releasing\n"),
        ],
        clean: &[Append("scripts/build.sh", "echo built\n"), Write("scripts/tax.sh", "#!/bin/sh\necho 20\n")],
        shift: &[Replace("scripts/legacy.sh", "sh\n", "sh\n# Kept for old orders.\n\n")],
        // Its level is only "info".
        new_error: &[Append("scripts/build.sh", "rm -r $1\n")],
        broken_config: &[Append(".shellcheckrc", "disable everything\n")],
        crash: &[Delete("release.sh")],
        ..Tool::default()
    }
}

/// `sweep.sh`, beside this folder. It exits 1 whatever goes wrong.
pub fn unknown() -> Tool {
    Tool {
        name: "unknown",
        command: "sweep pages/*.txt",
        files: vec![
            ("sweep.conf", "ban simply\nban obviously\n"),
            ("pages/legacy.txt", "Old orders\nYou simply post the form.\nIt is obviously free.\n"),
            ("pages/cart.txt", "The cart\nIt adds up your prices.\n"),
        ],
        clean: &[Append("pages/cart.txt", "It counts them too.\n"), Write("pages/tax.txt", "Tax is a fifth.\n")],
        shift: &[Prepend("pages/legacy.txt", "Kept for the record.\n\n")],
        new_error: &[Append("pages/cart.txt", "Then simply pay.\n")],
        broken_config: &[Append("sweep.conf", "forbid clearly\n")],
        crash: &[Append("pages/tax.txt", "@include tax.txt\n")],
        ..Tool::default()
    }
}
