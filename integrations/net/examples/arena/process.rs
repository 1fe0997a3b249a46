//! The bots' processes. A pipe brings each its connect token, and ends it when the parent ends.

use std::process::{self, Child, Command, ExitStatus, Stdio};
use std::{env, io, thread};

use renet_netcode::ConnectToken;

use crate::Fallible;

/// Dropping it ends the process.
pub struct BotProcess(Child);

impl BotProcess {
    /// The token is a secret, so it is not put among the arguments, which any user can list.
    pub fn start(token: &ConnectToken, ticks: u32) -> io::Result<Self> {
        let mut command = Command::new(env::current_exe()?);
        command.args(["--as-bot", "--ticks", &ticks.to_string()]);
        let mut bot = Self(command.stdin(Stdio::piped()).spawn()?);
        token.write(bot.0.stdin.as_mut().expect("it is piped"))?;
        Ok(bot)
    }

    pub fn exit_status(&mut self) -> io::Result<Option<ExitStatus>> {
        self.0.try_wait()
    }
}

impl Drop for BotProcess {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// In a bot: reads its token, and exits when the pipe closes, as it does if the parent is killed.
pub fn attach_to_parent() -> Fallible<ConnectToken> {
    let token = ConnectToken::read(&mut io::stdin())?;
    thread::spawn(|| {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        process::exit(1);
    });
    Ok(token)
}
