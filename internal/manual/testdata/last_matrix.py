
# Appended to the Python of docs/python-r.md.
assert np.isnan(cov[0]).all() and np.allclose(np.diag(correlation), 1)
assert list(scores["id"]) == ["007", "7"], scores["id"]
assert list(ahead.index) == list(ahead.columns) == names
assert np.linalg.eigvalsh(ahead).min() > 0

for source, table in ("csv", read_covary_csv("awkward-cov.csv")), ("parquet", pd.read_parquet("awkward-cov.parquet")):
    names, cov = matrices(table)
    with open(f"python-{source}.txt", "w", encoding="utf-8") as out:
        for i, a in enumerate(names):
            for j, b in enumerate(names):
                print(a, b, float(cov[-1, i, j]), sep="\t", file=out)
