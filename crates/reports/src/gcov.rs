//! The annotated source that `gcov -t` and `llvm-cov gcov -t` print.

use std::io::{BufRead, BufReader, Read};

use crate::{Coverage, ReadError};

/// Each line is `count:number:text`, and the text is in whatever encoding its source has.
pub fn read(source: impl Read) -> Result<Coverage, ReadError> {
    let (mut coverage, mut path) = (Coverage::default(), None);
    for line in BufReader::new(source).split(b'\n') {
        let line = line?;
        let line = String::from_utf8_lossy(&line);
        let fields = Vec::from_iter(line.splitn(3, ':').map(str::trim));
        let [count, number, text] = fields[..] else { continue };
        match (number.parse(), &path) {
            (Ok(0), _) => path = text.strip_prefix("Source:").map(str::to_owned).or(path),
            (Ok(number), Some(path)) if count != "-" => {
                let is_covered = count.starts_with(|first| ('1'..='9').contains(&first));
                coverage.files.entry(path.clone()).or_default().mark(number, is_covered);
            }
            _ => {}
        }
    }
    path.map(|_| coverage).ok_or(ReadError::Empty)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_line_is_covered_if_any_object_or_instance_ran_it() {
        let printed = b"        -:    0:Source:src/a: b.h
        -:    0:Runs:2
        -:    1:// caf\xe9
       2*:    2:a ? b : c;
    #####:    3:never();
    =====:    4:catch (...) {}
------------------
_Z3sumIiE:
    #####:    2:a ? b : c;
        -:    0:Source:src/a: b.h
       10:    3:never();
";
        let marked = crate::testing::marked(&super::read(&printed[..]).unwrap());
        assert_eq!(marked, ["src/a: b.h +2 +3 -4"]);
    }
}
