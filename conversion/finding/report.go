package finding

// Report is the outcome of a command. Its JSON is what --format json prints.
type Report struct {
	Findings []Finding `json:"findings"`
	Summary  Summary   `json:"summary"`
	// Subjects names the files or resources that were examined, in order.
	Subjects []string `json:"-"`
	// SkippedTypes counts the skipped manifests of a conversion by their APIVersion and Kind.
	SkippedTypes map[Object]int `json:"-"`
}

// Summary counts what a command saw.
type Summary struct {
	// Objects were examined. It does not include those skipped.
	Objects  int `json:"objects"`
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
	// Ignored findings were left out by --ignore, and are not among those.
	Ignored int `json:"ignored,omitempty"`
	// Converted objects changed their version, or were rewritten or restored.
	Converted int `json:"converted,omitempty"`
	// Unchanged objects needed no change in a restore.
	Unchanged int `json:"unchanged,omitempty"`
	// Confirmed counts the edits that kustomize or Helm rendered as they should, and Unconfirmed those that need a render and got none.
	// An edit of a plain manifest that nothing renders is in neither.
	Confirmed   int `json:"confirmed,omitempty"`
	Unconfirmed int `json:"unconfirmed,omitempty"`
	// Changed names the files that a conversion changes, and Unconverted those that an error kept as they were.
	Changed     []string `json:"changed,omitempty"`
	Unconverted []string `json:"unconverted,omitempty"`
	// Skipped documents had no schema or converter. SkippedKinds counts them by kind.
	Skipped      int            `json:"skipped,omitempty"`
	SkippedKinds map[string]int `json:"skippedKinds,omitempty"`
	// Migrations has an entry for each CRD whose objects were migrated.
	Migrations []Migration `json:"migrations,omitempty"`
	// Storage has an entry for each CRD of an audited snapshot.
	Storage []Storage `json:"storage,omitempty"`
	// Versions has an entry for each old version that status found in use, and Command converts those that can be.
	Versions []VersionUse `json:"versions,omitempty"`
	Command  string       `json:"command,omitempty"`
	// UnknownGroups has the API groups of which status could judge no version, the commonest first.
	UnknownGroups []UnknownGroup `json:"unknownGroups,omitempty"`
	// Upgrade is set by status on a cluster or a snapshot, and by a migration that has a target.
	Upgrade *Upgrade `json:"upgrade,omitempty"`
	// Fixtures is set by a run of fixtures, whose cases are the Objects.
	Fixtures *Fixtures `json:"fixtures,omitempty"`
}

// VersionUse is how much one old version of a kind is used.
type VersionUse struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// Severity is Error if the target does not serve it, Warning if it is deprecated, and else Note.
	Severity Severity `json:"severity"`
	// Count includes templates and patches. Manual counts those of them that need a person.
	Count  int `json:"count"`
	Manual int `json:"manual"`
	// RemovedIn is the first release that does not serve it, such as "flux 2.7", if that is known.
	RemovedIn string `json:"removedIn,omitempty"`
	// Target is the apiVersion that it goes to, and Flag what asks for that. Both are empty if it can go nowhere.
	Target string `json:"target,omitempty"`
	Flag   string `json:"flag,omitempty"`
}

// UnknownGroup is an API group that no pack, CRD or converter describes.
type UnknownGroup struct {
	Group string `json:"group"`
	// Versions counts its manifests.
	Versions map[string]int `json:"versions"`
}

// Storage is how one CRD's objects are stored.
type Storage struct {
	CRD            string   `json:"crd"`
	StorageVersion string   `json:"storageVersion"`
	StoredVersions []string `json:"storedVersions"`
	// Objects counts them by version. Unreadable ones, such as those that are encrypted, are not among them.
	Objects    map[string]int `json:"objects"`
	Unreadable int            `json:"unreadable"`
}

// Fixtures is what a run of fixtures did beside comparing its cases.
type Fixtures struct {
	// Updated and Removed name files.
	Updated []string `json:"updated,omitempty"`
	Removed []string `json:"removed,omitempty"`
	// Fuzzed counts the generated objects, and Valid those that the API server would accept.
	Fuzzed int `json:"fuzzed"`
	Valid  int `json:"valid"`
	// Accepted counts the suite's accepted failures that happened.
	Accepted int `json:"accepted,omitempty"`
	// Differences counts, in each version, the fields that differ from another. Exercised ones are set by some case.
	Differences int `json:"differences"`
	Exercised   int `json:"exercised"`
}

// Coverage returns the percentage of the differences that are exercised.
func (f Fixtures) Coverage() float64 {
	if f.Differences == 0 {
		return 100
	}
	return 100 * float64(f.Exercised) / float64(f.Differences)
}

// Migration is what became of one CRD's stored objects.
type Migration struct {
	CRD            string `json:"crd"`
	StorageVersion string `json:"storageVersion"`
	// StoredVersions is the CRD's list afterwards. With only the storage version in it, the migration is complete.
	StoredVersions []string `json:"storedVersions"`
	// DryRun says that nothing was written. Rewritten then counts the objects that could be.
	DryRun    bool `json:"dryRun,omitempty"`
	Rewritten int  `json:"rewritten"`
	Unchanged int  `json:"unchanged"`
	Deleted   int  `json:"deleted"`
	Failed    int  `json:"failed"`
	// Earlier counts the objects done by the run whose checkpoint this one resumed.
	Earlier int `json:"earlier,omitempty"`
	// WaitingFor lists the shards that have not finished.
	WaitingFor []int `json:"waitingFor,omitempty"`
}

// Objects returns the number of objects seen.
func (m Migration) Objects() int { return m.Rewritten + m.Unchanged + m.Deleted + m.Failed + m.Earlier }

// Add appends findings and counts them.
func (r *Report) Add(findings ...Finding) {
	for _, f := range findings {
		if f.Severity == Error {
			r.Summary.Errors++
		} else if f.Severity != Note {
			r.Summary.Warnings++
		}
	}
	r.Findings = append(r.Findings, findings...)
}

// Skip counts a document that was not examined.
func (r *Report) Skip(kind string) {
	if r.Summary.SkippedKinds == nil {
		r.Summary.SkippedKinds = map[string]int{}
	}
	r.Summary.Skipped++
	r.Summary.SkippedKinds[kind]++
}
