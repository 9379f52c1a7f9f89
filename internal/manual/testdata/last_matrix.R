
# Appended to the R of docs/python-r.md.
stopifnot(all(is.na(cov[, , 1])), all.equal(unname(diag(correlation)), c(1, 1, 1)))
stopifnot(identical(scores$id, c("007", "7")))

tables <- list(csv = read_covary_csv("awkward-cov.csv"), parquet = nanoparquet::read_parquet("awkward-cov.parquet"))
for (source in names(tables)) {
  last <- matrices(tables[[source]])[, , nrow(tables[[source]])]
  lines <- sprintf("%s\t%s\t%.17g", rownames(last)[col(last)], colnames(last)[row(last)], t(last))
  writeLines(lines, paste0("r-", source, ".txt"))
}
