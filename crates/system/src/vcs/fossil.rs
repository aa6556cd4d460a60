//! Fossil. Its history is read with SQL, as the timeline is laid out for people.

use std::path::Path;

use super::program::{field, some_text, unpack, word};
use super::{History, Kind, Program, Revision, Sight, System};
use crate::Result;

pub(super) const KIND: Kind = Kind {
    name: "Fossil",
    program: "fossil",
    markers: &[".fslckout", "_FOSSIL_"],
    preset: None,
    ignore_files: &[".fossil-settings/ignore-glob"],
    open: |fossil| Box::new(Fossil(fossil)),
};

struct Fossil(Program);

/// A table called `name`, of a check-in and its ancestors.
fn lineage(name: &str, hash: &str) -> String {
    format!(
        "{name}(rid) AS (SELECT rid FROM blob WHERE uuid = '{}'
            UNION SELECT pid FROM plink JOIN {name} ON cid = rid)",
        hash.replace('\'', "''")
    )
}

impl Fossil {
    fn rows(&self, query: &str) -> Result<Vec<String>> {
        self.0.list(&["sql", "--readonly", ".mode ascii", query], '\x1e')
    }

    /// The latest of `head`'s ancestry that meets a condition on `rid`.
    fn latest(&self, tables: &str, condition: &str) -> Result<Option<String>> {
        let query = format!(
            "WITH RECURSIVE {tables} SELECT uuid FROM own JOIN blob USING (rid)
            JOIN event ON objid = rid WHERE {condition} ORDER BY event.mtime DESC LIMIT 1"
        );
        Ok(self.rows(&query)?.pop())
    }
}

impl System for Fossil {
    fn current(&self) -> Result<Option<String>> {
        let query = "SELECT uuid FROM vvar JOIN blob ON rid = value WHERE name = 'checkout'";
        Ok(self.rows(query)?.pop())
    }

    fn export(&self, revision: &str, folder: &Path) -> Result<()> {
        let (archive, name) =
            (folder.with_extension("tgz"), folder.file_name().unwrap_or_default());
        let tarball = ["tarball", revision, &word(&archive), "--name", &word(name.as_ref())];
        self.0.patient().text(&tarball)?;
        unpack(&archive, &folder.with_file_name(""))
    }

    fn sight(&self) -> Result<Sight> {
        // `fossil ls` would write what it finds on the disk to the checkout's database.
        let tracked = self.rows("SELECT pathname FROM vfile")?;
        Ok(Sight::Only([tracked, self.0.list(&["extras", "--dotfiles"], '\n')?].concat()))
    }

    fn history(&self) -> Option<&dyn History> {
        Some(self)
    }
}

impl History for Fossil {
    fn resolve(&self, name: &str) -> Result<Option<String>> {
        let told = self.0.text(&["whatis", name])?;
        let is_check_in = field(&told, "type:").is_some_and(|kind| kind.starts_with("Check-in"));
        Ok(field(&told, "artifact:").filter(|_| is_check_in).and_then(some_text))
    }

    fn ancestry(&self, head: &str, most: Option<usize>) -> Result<Vec<Revision>> {
        let query = format!(
            "WITH RECURSIVE {} SELECT uuid,
                (SELECT group_concat(parent.uuid, ' ') FROM plink
                    JOIN blob parent ON parent.rid = pid WHERE cid = own.rid),
                user, 'true', coalesce(ecomment, comment)
            FROM own JOIN blob USING (rid) JOIN event ON objid = rid
            ORDER BY event.mtime DESC LIMIT {}",
            lineage("own", head),
            most.map_or("-1".to_owned(), |most| most.to_string())
        );
        Ok(self.rows(&query)?.iter().map(|row| Revision::of_fields(row, '\x1f')).collect())
    }

    fn user(&self) -> Result<Option<String>> {
        self.0.maybe(&["user", "default"])
    }

    fn common_ancestor(&self, head: &str, other: &str) -> Result<Option<String>> {
        let tables = format!("{}, {}", lineage("own", head), lineage("other", other));
        self.latest(&tables, "rid IN other")
    }

    /// Fossil shares each commit as it is made, so on the trunk there is nothing to compare with.
    fn default_ancestor(&self, head: &str) -> Result<Option<String>> {
        let is_on_trunk = "rid IN (SELECT rid FROM tagxref JOIN tag USING (tagid)
            WHERE tagname = 'branch' AND tagtype > 0 AND value =
                coalesce((SELECT value FROM config WHERE name = 'main-branch'), 'trunk'))";
        Ok(self.latest(&lineage("own", head), is_on_trunk)?.filter(|found| found != head))
    }

    fn branch(&self) -> Result<Option<String>> {
        self.0.maybe(&["branch", "current"])
    }

    fn branches(&self) -> Result<Vec<String>> {
        self.rows(
            "SELECT DISTINCT value FROM tagxref JOIN tag USING (tagid) WHERE tagname = 'branch'",
        )
    }
}
