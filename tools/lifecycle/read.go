package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
)

// snapshot is what the CRDs of one release say of each of their versions.
type snapshot struct {
	tag      tag
	versions map[versionID]crdVersion
}

// reader reads a project's CRDs from its clones. It parses a file only once, however many tags have it.
type reader struct {
	project *project
	clones  *clones
	parsed  map[string][]definition // by blob id
}

func newReader(p *project, clones *clones) *reader {
	return &reader{project: p, clones: clones, parsed: map[string][]definition{}}
}

// source is a repository at a tag.
type source struct {
	repo *clone
	tag  string
}

// tags lists the project's releases from its first, oldest first.
func (r *reader) tags(ctx context.Context) ([]tag, error) {
	first, err := parseNumber(r.project.First)
	if err != nil {
		return nil, err
	}
	repo, err := r.clones.open(ctx, r.project.Repository)
	if err != nil {
		return nil, err
	}
	tags, err := releaseTags(slices.DeleteFunc(slices.Clone(repo.tags), func(name string) bool {
		return slices.Contains(r.project.Skip, name)
	}), r.project.tagPattern)
	if err != nil {
		return nil, err
	}
	tags = slices.DeleteFunc(tags, func(t tag) bool { return t.number.compare(first) < 0 })
	if len(tags) == 0 {
		return nil, fmt.Errorf("%s has no tag like %s from %s on; check first and tagPrefix", repo.dir, r.project.tagPattern, r.project.First)
	}
	return tags, nil
}

// history returns a snapshot of each release.
func (r *reader) history(ctx context.Context, tags []tag, paths []string) ([]snapshot, error) {
	var history []snapshot
	for _, t := range tags {
		versions, err := r.versions(ctx, t, paths)
		if err != nil {
			return nil, fmt.Errorf("at %s: %w", t.name, err)
		}
		history = append(history, snapshot{tag: t, versions: versions})
	}
	return history, nil
}

func (r *reader) versions(ctx context.Context, t tag, paths []string) (map[versionID]crdVersion, error) {
	sources, err := r.sources(ctx, t)
	if err != nil {
		return nil, err
	}
	versions := map[versionID]crdVersion{}
	defined := map[string]bool{}
	for _, from := range sources {
		definitions, err := r.definitions(ctx, from, paths)
		if err != nil {
			return nil, err
		}
		for _, d := range definitions {
			name := d.Spec.Group + "/" + d.Spec.Names.Kind
			if defined[name] || !r.project.onlyPattern.MatchString(name) {
				continue
			}
			defined[name] = true
			for _, v := range d.versions() {
				versions[versionID{group: d.Spec.Group, kind: d.Spec.Names.Kind, version: v.Name}] = v
			}
		}
	}
	// Otherwise a folder that was renamed would look like the removal of every kind.
	if len(versions) == 0 {
		return nil, fmt.Errorf("there is no CRD in %q; add the path that this release uses", paths)
	}
	return versions, nil
}

func (r *reader) definitions(ctx context.Context, from source, paths []string) ([]definition, error) {
	var all []definition
	for _, path := range paths {
		files, err := from.repo.yamlFiles(ctx, from.tag, path)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			if _, isParsed := r.parsed[file.id]; !isParsed {
				data, err := from.repo.read(ctx, file.id)
				if err != nil {
					return nil, err
				}
				if r.parsed[file.id], err = parseDefinitions(data); err != nil {
					return nil, fmt.Errorf("%s: %w", file.path, err)
				}
			}
			all = append(all, r.parsed[file.id]...)
		}
	}
	return all, nil
}

var (
	downloadLink = regexp.MustCompile(`(\w+://\S+)/releases/download/v(\d+\.\d+\.\d+)/`)
	componentTag = regexp.MustCompile(`^v(\d+\.\d+\.\d+)$`)
)

// sources returns where the CRDs of a release are: in the project's own repository, or in its components'.
func (r *reader) sources(ctx context.Context, t tag) ([]source, error) {
	repo, err := r.clones.open(ctx, r.project.Repository)
	if err != nil {
		return nil, err
	}
	if r.project.Components == "" {
		return []source{{repo: repo, tag: t.name}}, nil
	}
	links, err := repo.read(ctx, "refs/tags/"+t.name+":"+r.project.Components)
	if err != nil {
		return nil, err
	}
	var sources []source
	for _, link := range downloadLink.FindAllStringSubmatch(string(links), -1) {
		component, err := r.component(ctx, link[1], link[2])
		if err != nil {
			return nil, err
		}
		sources = append(sources, component)
	}
	return sources, nil
}

// component finds a release of a component. A clone that is a little behind may lack
// the exact patch release, and then the one before it in the same minor release stands in.
func (r *reader) component(ctx context.Context, url, release string) (source, error) {
	wanted, err := parseNumber(release)
	if err != nil {
		return source{}, err
	}
	repo, err := r.clones.open(ctx, url)
	if err != nil {
		return source{}, err
	}
	tags, err := releaseTags(repo.tags, componentTag)
	if err != nil {
		return source{}, err
	}
	for _, t := range slices.Backward(tags) {
		if t.number.minor() == wanted.minor() && t.number.compare(wanted) <= 0 {
			return source{repo: repo, tag: t.name}, nil
		}
	}
	return source{}, fmt.Errorf("%s has no tag v%s; fetch its tags", repo.dir, release)
}
