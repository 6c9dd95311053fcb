// build: -shared -fPIC
/* Does so little that no sample is likely to fall in it. */
void file_receipt(long *receipts);
void file_receipt(long *receipts) { ++*receipts; }
