package host

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/diag"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/target"
	"github.com/pulumi-ordered/pulumi-ordered/provider/internal/value"
)

// The scripts need GNU coreutils and flock. These exit statuses are their own;
// any other one but 0 comes with a tool's words.
const (
	statusNotRegular = 71
	statusTooLarge   = 72
	statusLinkLoop   = 73
	statusOwner      = 74
	statusLockHeld   = 75
	statusNotSynced  = 76
)

// readScript prints the real path of $1, a NUL, and if there is a file its number
// of links, a NUL and its content. It tells a missing file by stat's words, since
// `test -e` also fails where a folder may not be entered. The dot keeps the shell
// from dropping line breaks at the end of a name.
var readScript = fmt.Sprintf(`
file=$(realpath -m -- "$1" && echo .) || exit
file=${file%%??}
printf '%%s\0' "$file"
facts=$(stat -c '%%h %%s' -- "$file" 2>&1) || case $facts in
	*'No such file or directory') exit 0 ;;
	*) printf '%%s\n' "$facts" >&2; exit 1 ;;
esac
[ ! -L "$file" ] || exit %d
[ -f "$file" ] || exit %d
[ "${facts#* }" -le %d ] || exit %d
printf '%%s\0' "${facts%% *}"
exec cat -- "$file"`, statusLinkLoop, statusNotRegular, value.MaxBytes, statusTooLarge)

// lockScript locks the folder $1 as the local host does, so that the two exclude
// each other. It holds the lock until its input ends, as it does when the
// connection is lost.
var lockScript = fmt.Sprintf(`
mkdir -p -- "$1" && exec 9<"$1" && flock -w %d -E %d 9 || exit
printf %%s %s
exec cat`, int(LockLimit.Seconds()), statusLockHeld, quote(lockedMark))

const lockedMark = "<pulumi-ordered-locked>"

// holdLimit ends a lock whose connection has died without the host noticing. It
// is well above the time that a write with all its commands may take.
const holdLimit = 15 * time.Minute

// stageScript writes its input to a new file that starts with the prefix $2, for
// the file $1, and prints the end of its name. $3 is the mode of a new file, or 0,
// and $4 is a random text. A private candidate is made by mktemp, since a folder's
// default ACL overrides the umask. cp does not fail if it cannot keep the owner, so
// that is checked afterwards.
var stageScript = fmt.Sprintf(`
rm -f -- "$2"* 2>/dev/null
if [ -e "$1" ] || [ "$3" != 0 ]; then
	candidate=$(mktemp -- "$2XXXXXXXXXX") || exit
else
	candidate=$2$4
	set -C
fi
trap 'rm -f -- "$candidate"' EXIT
cat >"$candidate" || exit
if [ -e "$1" ]; then
	cp --attributes-only --preserve=all,xattr --no-preserve=timestamps,links -- "$1" "$candidate" || exit
	[ "$(stat -c %%u:%%g -- "$1")" = "$(stat -c %%u:%%g -- "$candidate")" ] || exit %d
elif [ "$3" != 0 ]; then
	chmod "$3" -- "$candidate" || exit
fi
sync -- "$candidate" || exit
trap - EXIT
printf %%s "${candidate#"$2"}"`, statusOwner)

// renameScript puts the candidate $2 in the place of $1, in the folder $3.
var renameScript = fmt.Sprintf(`
mv -fT -- "$2" "$1" || exit
sync -- "$3" || exit %d`, statusNotSynced)

func shellCommand(script string, args ...string) []string {
	return append([]string{"env", "LC_ALL=C", "sh", "-c", script, "sh"}, args...)
}

// describe names a file in a message.
func (r *remote) describe(file string) string { return r.name + ":" + file }

// failure returns the error that a script's result stands for, or nil.
func (r *remote) failure(result Result, file string) error {
	words := string(bytes.TrimSpace(result.Stderr))
	switch status := result.Status; {
	case status == 0:
		return nil
	case status == statusNotRegular:
		return errNotRegular(r.describe(file))
	case status == statusTooLarge:
		return errTooLarge(r.describe(file))
	case status == statusLinkLoop:
		return errLinkLoop(r.describe(file))
	case status == statusOwner:
		return errOwner(r.describe(file))
	case status == statusLockHeld:
		return errLockHeld(r.describe(path.Dir(file)))
	case status == statusNotSynced:
		return fmt.Errorf("on %s: %s: %w", r.name, words, target.ErrUnsure)
	case strings.HasSuffix(words, "Device or resource busy"):
		return errMountPoint(r.describe(file))
	case strings.HasSuffix(words, "Permission denied") && !r.sudo:
		return diag.New(diag.Failed, "on %s: %s; set [[ssh.sudo]], or give a user who may read the file and write to its folder", r.name, words)
	case status == 127 || strings.Contains(words, "BusyBox"):
		return fmt.Errorf("on %s: %s; the host needs GNU coreutils and flock", r.name, words)
	default:
		return fmt.Errorf("on %s: %s (exit status %d)", r.name, words, status)
	}
}

// script runs a script whose first argument is a file, and returns its output.
func (r *remote) script(ctx context.Context, script string, stdin []byte, file string, args ...string) ([]byte, error) {
	result, err := r.Run(ctx, Command{Args: shellCommand(script, append([]string{file}, args...)...), Stdin: stdin})
	if err != nil {
		return nil, err
	}
	return result.Stdout, r.failure(result, file)
}

func (r *remote) Read(ctx context.Context, file string) (File, error) {
	// A session starts in the user's home folder, and stays there under sudo.
	if file == "~" || strings.HasPrefix(file, "~/") {
		file = "." + file[1:]
	}
	output, err := r.script(ctx, readScript, nil, file)
	if err != nil {
		return File{}, err
	}
	realPath, rest, _ := bytes.Cut(output, []byte{0})
	count, data, exists := bytes.Cut(rest, []byte{0})
	if !exists {
		return File{Path: string(realPath)}, nil
	}
	links, err := strconv.Atoi(string(count))
	return File{Path: string(realPath), Exists: true, Data: data, Links: links}, err
}

func (r *remote) Lock(ctx context.Context, file string) (unlock func(), err error) {
	c := Command{Args: shellCommand(lockScript, path.Dir(file)), Limit: holdLimit}
	input, release := io.Pipe()
	output := &lockOutput{locked: make(chan struct{}, 1)}
	done, err := r.start(ctx, r.locks, c, input, output)
	if err != nil {
		return nil, err
	}
	silence := time.AfterFunc(LockLimit+answerLimit, r.close)
	defer silence.Stop()
	select {
	case <-output.locked:
		return func() { _ = release.Close() }, nil
	case <-ctx.Done():
		_ = release.Close()
		return nil, fmt.Errorf("waiting for the lock on %s: %w", r.describe(path.Dir(file)), ctx.Err())
	case end := <-done:
		_ = release.Close()
		result, err := r.result(c, end, &output.cappedBuffer)
		if err == nil {
			err = r.failure(result, file)
		}
		if err == nil {
			err = r.lose()
		}
		return nil, err
	}
}

// lockOutput signals when lockScript says that it has the lock.
type lockOutput struct {
	cappedBuffer
	locked chan struct{}
}

func (o *lockOutput) Write(p []byte) (int, error) {
	n, err := o.cappedBuffer.Write(p)
	if bytes.HasSuffix(o.data, []byte(lockedMark)) {
		o.locked <- struct{}{}
	}
	return n, err
}

func (r *remote) Stage(ctx context.Context, file string, data []byte, mode fs.FileMode) (string, error) {
	prefix := path.Join(path.Dir(file), candidatePrefix(path.Base(file)))
	suffix, err := r.script(ctx, stageScript, data, file, prefix, fmt.Sprintf("%o", mode.Perm()), rand.Text()[:10])
	if err != nil {
		return "", err
	}
	return prefix + string(suffix), nil
}

func (r *remote) Rename(ctx context.Context, candidate, file string) error {
	_, err := r.script(ctx, renameScript, nil, file, candidate, path.Dir(file))
	return err
}

func (r *remote) Remove(ctx context.Context, file string) error {
	_, err := r.script(ctx, `exec rm -f -- "$1"`, nil, file)
	return err
}
