//! The Java project that Maven and Gradle both build: a module `app` that uses a module `core`.

use super::story::{Bug, Story};
use crate::harness::Project;

pub(super) const TAX: &str = "core/src/main/java/com/example/Tax.java";
pub(super) const TAX_TEST: &str = "core/src/test/java/com/example/TaxTest.java";
const CART_TEST: &str = "app/src/test/java/com/example/CartTest.java";

const SOURCES: [(&str, &str); 4] = [
    (
        TAX,
        "package com.example;

public class Tax {
    public static int on(int amount) {
        return amount * 19 / 100;
    }

    public static int fee() {
        return 5;
    }
}
",
    ),
    (
        TAX_TEST,
        "package com.example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class TaxTest {
    @Test
    void hasAFee() {
        assertEquals(5, Tax.fee());
    }

    @Test
    void isNilOnNothing() {
        assertEquals(0, Tax.on(0));
    }
}
",
    ),
    (
        "app/src/main/java/com/example/Cart.java",
        "package com.example;

class Cart {
    static int total(int net) {
        return net + Tax.on(net);
    }
}
",
    ),
    (
        CART_TEST,
        r#"package com.example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.*;

class CartTest {
    @Nested
    class Filled {
        @Test
        @DisplayName("adds \"19%\" (é)")
        void addsTax() {
            assertEquals(119, Cart.total(100));
        }
    }

    @Test
    void startsEmpty() {
        assertEquals(0, Cart.total(0));
    }
}
"#,
    ),
];

/// No build folder is ignored, so `check` has to take them away.
pub(super) fn project(build_files: &[(&str, &str)]) -> Project {
    // A busy machine would make these long runs look slower than the base's.
    let untimed = [("truegreen.toml", "[rules]\ntest_duration = \"off\"\n")];
    let project = Project::new(&[&SOURCES, build_files, &untimed].concat());
    // Java does not take its home from HOME. The other options halve the time that it takes to start.
    let options = format!(
        "-Duser.home={} -XX:TieredStopAtLevel=1 -XX:+UseSerialGC \
         -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote",
        project.outside("home").display()
    );
    project.with_env("JAVA_TOOL_OPTIONS", options)
}

/// The old failure is in the module that the other needs, and the new one shows only in that other.
pub(super) fn story<'a>(old: &'a str, new: &'a str) -> Story<'a> {
    Story {
        old: Bug { edit: (TAX, "return 5", "return 6"), breaks: old },
        new: Bug { edit: (TAX, "* 19", "* 20"), breaks: new },
        skip: (CART_TEST, "@DisplayName", "@Disabled @DisplayName"),
    }
}

/// Both tools exit with 0 when a test ends its process so.
pub(super) fn assert_an_exit_is_no_evidence(project: &Project, message: &str) {
    project.edit(TAX, "return 5", "System.exit(0); return 5");
    project.commit();
    project.check().is("STOP", &["no_evidence"]).says(message);
}
