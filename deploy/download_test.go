package deploy_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

func TestTheActionDownloadsOnlyASoundArchive(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil || runtime.GOOS != "linux" {
		t.Skip("this test needs Linux and curl")
	}
	const pack = "echo binary >crdshift && tar -czf crdshift_linux_amd64.tar.gz crdshift && sha256sum crdshift_* >checksums.txt"
	for _, c := range []struct {
		name, release string
		status        int
	}{
		{"a release", pack, 0},
		{"no release", "true", 3},
		{"a damaged archive", pack + " && echo >>crdshift_linux_amd64.tar.gz", 1},
	} {
		release, bin := t.TempDir(), t.TempDir()
		prepare := exec.CommandContext(t.Context(), "bash", "-c", c.release)
		prepare.Dir = release
		if err := prepare.Run(); err != nil {
			t.Fatal(err)
		}
		download := exec.CommandContext(t.Context(), "../tools/download.sh", "file://"+release, "Linux", "X64", bin)
		out, _ := download.CombinedOutput()
		binary, _ := os.ReadFile(filepath.Join(bin, "crdshift"))
		if status := download.ProcessState.ExitCode(); status != c.status || (string(binary) == "binary\n") != (c.status == 0) {
			t.Errorf("%s: exit %d, want %d; the binary is %q\n%s", c.name, status, c.status, binary, out)
		}
	}
}
