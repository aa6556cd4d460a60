//! Answers an agent's requests for permission by what its role may do.
//!
//! This spares an honest agent wasted work. The driver compares the tree afterwards regardless.

use std::path::{Component, Path, PathBuf};

use agent_client_protocol::v1::schema::{
    PermissionOptionKind, RequestPermissionOutcome, RequestPermissionRequest,
    RequestPermissionResponse, SelectedPermissionOutcome, ToolCallUpdateFields, ToolKind,
};
use truegreen_flows::Turn;
use truegreen_system::platform::names;

use super::updates::Updates;

pub(super) struct Leave {
    folder: PathBuf,
    may_write: bool,
}

impl Leave {
    pub(super) fn of(turn: &Turn<'_>) -> Self {
        let folder = names::canonical(turn.folder).unwrap_or_else(|_| turn.folder.to_owned());
        Self { folder, may_write: turn.may_write }
    }

    pub(super) fn answer(
        &self,
        request: RequestPermissionRequest,
        updates: &mut Updates,
    ) -> RequestPermissionResponse {
        let call = updates.call(request.tool_call);
        let objection = self.objection(&call);
        let word = if objection.is_some() { "refused" } else { "allowed" };
        updates.note(&format!("{word}: {}", call.title.unwrap_or_default()));
        // An answer for always would outlast the role, in the user's own settings.
        let wanted = match objection {
            None => PermissionOptionKind::AllowOnce,
            Some(why) => {
                updates.refuse(why);
                PermissionOptionKind::RejectOnce
            }
        };
        let option = request.options.into_iter().find(|option| option.kind == wanted);
        RequestPermissionResponse::new(match option.filter(|_| !updates.is_cancelled()) {
            Some(option) => {
                RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.option_id))
            }
            None => RequestPermissionOutcome::Cancelled,
        })
    }

    fn objection(&self, call: &ToolCallUpdateFields) -> Option<&'static str> {
        let is_inside = call.locations.iter().flatten().all(|place| self.holds(&place.path));
        match call.kind.unwrap_or_default() {
            ToolKind::SwitchMode => Some("the mode is set by your role"),
            ToolKind::Think => None,
            ToolKind::Read | ToolKind::Search if is_inside => None,
            _ if !self.may_write => Some("your role may only read and search its own folder"),
            ToolKind::Edit | ToolKind::Delete | ToolKind::Move if !is_inside => {
                Some("your role may not change files outside its folder")
            }
            _ => None,
        }
    }

    /// Through the links of as much of the path as exists.
    fn holds(&self, path: &Path) -> bool {
        let path = self.folder.join(path);
        let found = path.ancestors().find_map(|part| Some((names::canonical(part).ok()?, part)));
        found.is_some_and(|(real, part)| {
            let mut rest = path.components().skip(part.components().count());
            real.starts_with(&self.folder) && rest.all(|name| name != Component::ParentDir)
        })
    }
}
