// Loaded into each test file's process, which it ends at once if the file is another shard's.
"use strict";

// Threads and processes that a test starts inherit this file and the environment.
if (process.env.NODE_TEST_CONTEXT && process.env.TRUEGREEN_SHARE_SEEN !== __dirname) {
  process.env.TRUEGREEN_SHARE_SEEN = __dirname;
  if (!require("./share.cjs").isOwn(process.argv[1])) {
    process.exit(0);
  }
}
