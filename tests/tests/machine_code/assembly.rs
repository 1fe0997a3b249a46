//! Reading the assembly that rustc emits.

#[derive(Clone, Copy)]
pub enum Architecture {
    X86_64,
    Aarch64,
}

impl Architecture {
    pub const HOST: Self = if cfg!(target_arch = "aarch64") {
        Self::Aarch64
    } else {
        Self::X86_64
    };
}

/// An instruction, other than a return, that may not be followed by the next one.
#[derive(Debug, PartialEq)]
pub enum Transfer {
    Branch,
    Call,
    /// Unconditional, which in a function without branches means a tail call.
    Jump,
}

pub fn transfers(architecture: Architecture, body: &[&str]) -> Vec<Transfer> {
    let classify = |instruction: &&str| {
        let mut words = instruction.split_whitespace();
        let mnemonic = words.find(|word| !["notrack", "bnd", "rex64"].contains(word))?;
        match architecture {
            Architecture::X86_64 => match mnemonic {
                "call" | "callq" => Some(Transfer::Call),
                "jmp" | "jmpq" => Some(Transfer::Jump),
                _ if mnemonic.starts_with('j') => Some(Transfer::Branch),
                _ => mnemonic.starts_with("loop").then_some(Transfer::Branch),
            },
            Architecture::Aarch64 => match mnemonic {
                "bl" | "blr" | "blraa" | "blraaz" => Some(Transfer::Call),
                "b" | "br" | "braa" | "braaz" => Some(Transfer::Jump),
                "cbz" | "cbnz" | "tbz" | "tbnz" => Some(Transfer::Branch),
                _ => mnemonic.starts_with("b.").then_some(Transfer::Branch),
            },
        }
    };
    body.iter().filter_map(classify).collect()
}

/// The instructions of `function`. Panics if there are none, so that a check never passes idly.
pub fn body<'a>(listing: &'a str, function: &str) -> Vec<&'a str> {
    // Mach-O puts an underscore before each symbol.
    let names = |symbol: &str| symbol.strip_prefix('_').unwrap_or(symbol) == function;
    let lines = || listing.lines().map(str::trim);

    // LLVM keeps one of several identical functions, and makes the others its aliases.
    let aliases = lines().filter_map(|line| match line.strip_prefix(".set") {
        Some(operands) => operands.split_once(','),
        None => line.split_once(" = "),
    });
    for (alias, target) in aliases {
        if names(alias.trim()) {
            return body(listing, target.trim().trim_start_matches('_'));
        }
    }

    let instructions: Vec<_> = lines()
        .skip_while(|line| !line.strip_suffix(':').is_some_and(names))
        .take_while(|&line| line != ".cfi_endproc")
        .filter(|line| line.starts_with(char::is_alphabetic) && !line.ends_with(':'))
        .collect();
    assert!(!instructions.is_empty(), "no code for {function}");
    instructions
}
