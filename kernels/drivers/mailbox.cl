// The words in the state through which the host gives orders to a kernel that lingers. The host includes this file too.

enum {
    MAILBOX_TURN,        // NOBODY, WAITING, or else ORDER plus the entry to run
    MAILBOX_STEP,        // of that order, in 32 bits
    MAILBOX_BLOCK_STEP,  // likewise
    MAILBOX_PATIENCE,    // the polls after which the kernel leaves
    MAILBOX_WORDS = 32,  // a pair of cache lines
};
enum { NOBODY, WAITING, ORDER };
enum { LINGER = 0x7FFFFFFF };  // as a launch's steps. Its entry is then the place of the mailbox
