@echo off
rem Finds Python, and leaves the rest to scripts\start.py. Line endings must stay CRLF.
setlocal
title racecrawl
pushd "%~dp0"
if not exist scripts\start.py goto not_unpacked

set "FOUND="
call :try py -3
call :try python
rem The installer leaves Python off the PATH unless it is asked.
call :try_in "%LocalAppData%\Programs\Python"
call :try_in "%ProgramFiles%"
if not defined FOUND goto no_python

call %FOUND% scripts\start.py %*
if "%errorlevel%"=="0" exit /b 0
pause
exit /b 1

:try_in
if not exist %1 exit /b
pushd %1
for /d %%D in (Python3*) do call :try "%%~fD\python.exe"
popd
exit /b

rem Only running it tells a real Python from an old one, or from the Microsoft Store's placeholder.
:try
if defined FOUND exit /b
call %* -c "import sys; sys.exit(sys.version_info < (3, 11) or sys.maxsize < 2**32)" >nul 2>nul
if "%errorlevel%"=="0" set FOUND=%*
exit /b

:no_python
chcp 65001 >nul
type scripts\no-python.txt
pause
exit /b 1

:not_unpacked
chcp 65001 >nul
echo Unpack the whole ZIP file first, then double-click start.bat in the unpacked folder.
echo 请先解压整个压缩包，再双击解压后文件夹里的 start.bat
pause
exit /b 1
