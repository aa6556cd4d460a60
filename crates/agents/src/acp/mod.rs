//! A client of the Agent Client Protocol. No other module knows the protocol's crate, or is async.

mod permission;
mod session;
mod updates;
mod wire;

use std::io::Write;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{
    CancelNotification, RequestPermissionRequest, SessionNotification,
};
use agent_client_protocol::{
    Agent, Client, ConnectTo, on_receive_notification, on_receive_request,
};
use truegreen_flows::{Fault, Turn};
use truegreen_system::process::{Running, Talk, check_interrupt};

use self::permission::Leave;
use self::session::{Session, Trouble};
use self::updates::Updates;
use crate::preset::Preset;
use crate::process::{self, crashed};

const TICK: Duration = Duration::from_millis(25);
/// For an agent to wind up a turn that was cancelled, or to be heard out once it has exited.
const TIME_TO_WIND_UP: Duration = Duration::from_secs(2);
/// For an agent to save its session once its input has closed.
const TIME_TO_EXIT: Duration = Duration::from_secs(3);

pub(crate) struct Player<'a> {
    pub line: &'a str,
    pub preset: Option<&'static Preset>,
    pub model: Option<&'a str>,
}

pub(crate) struct Answer {
    pub text: String,
    /// The agent's own id for the session, by which a later process takes it up.
    pub session: String,
}

/// What the handlers and the session both see.
#[derive(Clone, Default)]
struct Shared(Arc<Mutex<Updates>>);

impl Shared {
    fn get(&self) -> MutexGuard<'_, Updates> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Starts the agent for one turn, in the `earlier` session if there is one and it can be taken up.
pub(crate) fn ask(
    player: &Player<'_>,
    earlier: Option<String>,
    turn: &Turn<'_>,
) -> Result<Answer, Fault> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(crashed)?;
    let own = player.preset.and_then(|preset| (preset.variable)(turn.may_write));
    let Talk { input, output, mut running } = process::start(player.line, own.as_slice(), turn)?;
    let updates = Shared::default();
    let session = Session { player, turn, earlier, updates: updates.clone() };
    let answer = runtime.block_on(async {
        let (transport, excess) = wire::connect(input, output).map_err(crashed)?;
        let answer = converse(transport, &session, &mut running).await;
        answer.map_err(|trouble| excess.get().map_or(trouble, |excess| crashed(excess).into()))
    });
    // On Windows a read of a pipe cannot be called off, so it is not waited for.
    runtime.shutdown_background();

    let finished = running.finish_within(TIME_TO_EXIT).map_err(crashed)?;
    let answer = answer.map_err(|trouble| match (trouble, finished.exit_code) {
        (Trouble::Fault(fault), _) => fault,
        (Trouble::Gone, Some(code)) => process::ended(code, turn),
        (Trouble::Gone, None) => crashed("it closed its output"),
    });
    let log = std::fs::File::options().append(true).open(turn.log);
    _ = log.and_then(|mut log| log.write_all(updates.get().account().as_bytes()));
    answer
}

async fn converse(
    transport: impl ConnectTo<Client> + 'static,
    session: &Session<'_>,
    running: &mut Running,
) -> Result<Answer, Trouble> {
    let leave = Leave::of(session.turn);
    let (heard, asked) = (session.updates.clone(), session.updates.clone());
    let mut answer = Err(Trouble::Gone);
    // An error of the connection itself means no more than that the agent has gone.
    _ = Client
        .v1()
        .on_receive_notification(
            async move |news: SessionNotification, _| {
                heard.get().take_in(news);
                Ok(())
            },
            on_receive_notification!(),
        )
        .on_receive_request(
            async move |request: RequestPermissionRequest, responder, _| {
                let response = leave.answer(request, &mut asked.get());
                responder.respond(response)
            },
            on_receive_request!(),
        )
        .connect_with(transport, async |agent: ConnectionTo<Agent>| {
            answer = watched(&agent, session, running).await;
            Ok(())
        })
        .await;
    answer
}

/// Plays the turn, and cancels it when its time is up, at a signal, or if the agent exits.
async fn watched(
    agent: &ConnectionTo<Agent>,
    session: &Session<'_>,
    running: &mut Running,
) -> Result<Answer, Trouble> {
    let started = Instant::now();
    let mut playing = std::pin::pin!(session.play(agent));
    let fault = loop {
        if let Ok(answer) = tokio::time::timeout(TICK, &mut playing).await {
            return answer;
        } else if let Err(signal) = check_interrupt() {
            break crashed(signal);
        } else if started.elapsed() > session.turn.time_limit {
            break process::timed_out(session.turn);
        } else if session.updates.get().is_too_long() {
            break process::too_long();
        } else if running.has_exited() {
            // Something that it started holds its output open.
            let last_words = tokio::time::timeout(TIME_TO_WIND_UP, playing).await;
            return last_words.unwrap_or(Err(Trouble::Gone));
        }
    };
    let prompted = session.updates.get().cancel();
    if let Some(id) = prompted {
        _ = agent.send_notification(CancelNotification::new(id));
        _ = tokio::time::timeout(TIME_TO_WIND_UP, playing).await;
    }
    Err(fault.into())
}
